"""Seeded documents, runs and grades for the demo."""

import random
import tomllib
from importlib.resources import files
from typing import Any

from campaign.formats.streams import Upload
from campaign.formats.topics import Topic

DOCUMENTS_PER_TOPIC = 40
RUN_DEPTH = 50
# Each run's team, and how much noise hides the true grades from it.
RUNS = {
    "sim-a-rerank": ("team-a", 0.55),
    "sim-a-base": ("team-a", 1.1),
    "sim-b-hybrid": ("team-b", 0.65),
    "sim-b-dense": ("team-b", 0.9),
    "sim-c-expand": ("team-c", 1.0),
    "sim-c-title": ("team-c", 1.5),
    "sim-d-fusion": ("team-d", 0.75),
    "sim-d-short": ("team-d", 2.0),
}


class Simulation:
    """A collection whose true grades are known, because each document was written to have one."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._text = tomllib.loads(files(__package__).joinpath("subjects.toml").read_text("utf-8"))
        subjects = {str(number): subject for number, subject in enumerate(self._text["topic"], 101)}
        self.topics = [
            Topic(topic, {name: subject[name] for name in ("title", "description", "narrative")})
            for topic, subject in subjects.items()
        ]
        planned = [
            (topic, self._random.choice((0, 0, 0, 0, 1, 2))) for topic in subjects for _ in range(DOCUMENTS_PER_TOPIC)
        ]
        self._random.shuffle(planned)
        self._written_for = {f"SIM-{number:04}": plan for number, plan in enumerate(planned, 1)}
        self.documents = "".join(
            self._document(document, subjects[topic], grade) for document, (topic, grade) in self._written_for.items()
        )

    def true_grade(self, topic: str, document: str) -> int:
        subject, grade = self._written_for[document]
        return grade if subject == topic else 0

    def assessed(self, topic: str, document: str) -> int:
        """What a simulated assessor says: now and then one grade off, if the document shares the topic's words."""
        slip = self._random.choices((-1, 0, 1), (8, 84, 8))[0] if self._written_for[document][0] == topic else 0
        return min(2, max(0, self.true_grade(topic, document) + slip))

    def reading_time(self) -> float:
        return self._random.uniform(12, 45)

    def run(self, tag: str) -> Upload:
        lines = []
        for topic in self.topics:
            scores = {
                document: self._random.gauss(3.0 + grade if subject == topic.id else 0.0, RUNS[tag][1])
                for document, (subject, grade) in self._written_for.items()
            }
            best = sorted(scores, key=scores.__getitem__, reverse=True)[:RUN_DEPTH]
            lines += [f"{topic.id} Q0 {each} {rank} {scores[each]:.5f} {tag}\n" for rank, each in enumerate(best, 1)]
        return Upload(f"{tag}.run", "".join(lines).encode())

    def _document(self, document: str, subject: dict[str, Any], grade: int) -> str:
        pick = self._random
        telling = pick.sample(subject[("decoys", "mentions", "answers")[grade]], 2)
        rest = [telling[1], *pick.sample(self._text["filler"], pick.randint(3, 9))]
        pick.shuffle(rest)
        sentences = [telling[0], *rest]
        paragraphs = "".join(f"<P>{' '.join(sentences[at : at + 3])}</P>\n" for at in range(0, len(sentences), 3))
        headline = pick.choice(subject["headlines" if grade else "decoy_headlines"])
        return (
            f"<DOC>\n<DOCNO>{document}</DOCNO>\n<SOURCE>Simulated news</SOURCE>\n"
            f"<HEADLINE>{headline}</HEADLINE>\n<TEXT>\n{paragraphs}</TEXT>\n</DOC>\n"
        ).format(place=pick.choice(self._text["places"]), n=pick.randint(18, 45))
