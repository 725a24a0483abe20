"""A document as the pages show it: blocks of plain text, with where the terms and the best passages lie."""

from typing import Literal

from pydantic import BaseModel, Field

from campaign.analysis.reading.highlighting import Highlighter, marks
from campaign.analysis.reading.summaries import best_passages
from campaign.formats.documents.record import DocumentText

# Past this, marking would hold up the next document. The text itself is always whole.
MARKED_CHARACTERS = 500_000


class Block(BaseModel):
    kind: Literal["headline", "field", "paragraph"]
    name: str = Field(default="", description="A field's name")
    text: str
    marks: list[tuple[int, int, bool]] = Field(
        default=[], description="Start and end in code points, and whether the term is the assessor's own"
    )


class Display(BaseModel):
    blocks: list[Block] = Field(description="Empty if the collection has no text for the document")
    summary: list[tuple[int, int, int]] = Field(description="A long document's best passages: block, start and end")
    fully_marked: bool = Field(description=f"Terms are marked in the first {MARKED_CHARACTERS:,} characters only")


def display(document: DocumentText | None, highlighter: Highlighter) -> Display:
    headline, fields, paragraphs = document or DocumentText("", [], [])
    blocks = [Block(kind="headline", text=headline)] if headline else []
    blocks += [Block(kind="field", name=name, text=text) for name, text in fields]
    blocks += [Block(kind="paragraph", text=text) for text in paragraphs]
    hits, room = [], MARKED_CHARACTERS
    for block in blocks:
        found = highlighter.find(block.text[:room]) if room > 0 else []
        block.marks, room = marks(found), room - len(block.text)
        # The headline is in view anyway.
        hits.append([] if block.kind == "headline" else found)
    summary = best_passages([block.text for block in blocks], hits)
    return Display(blocks=blocks, summary=[*summary], fully_marked=room >= 0)
