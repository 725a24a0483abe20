"""What an organiser should look at before a release."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from campaign.analysis.reusability.depth import count_by_topic
from campaign.errors import counted
from campaign.services import agreement, grades, topics, workloads
from campaign.services.context import Context
from campaign.services.permissions import Action


class Finding(NamedTuple):
    topic: str | None = None
    document: str | None = None
    detail: str = ""


class Check(NamedTuple):
    """`summary` says what was found and `advice` what to do. Only a check that `blocks` can stop a release."""

    name: str
    summary: str
    advice: str
    findings: list[Finding]
    blocks: bool = False


@dataclass(frozen=True)
class Readiness:
    checks: list[Check]

    @property
    def ready(self) -> bool:
        return not any(check.blocks and check.findings for check in self.checks)

    def columns(self) -> dict[str, list[Any]]:
        rows = [(check.name, check.blocks, *finding) for check in self.checks for finding in check.findings]
        names = ("check", "blocks", *Finding._fields)
        return {name: [row[place] for row in rows] for place, name in enumerate(names)}


def check(ctx: Context, track: str) -> Readiness:
    with ctx.read(track, Action.VIEW_JUDGMENTS) as work:
        session, found = work.session, work.track
        ungraded = [Finding(*pair) for pair in grades.ungraded_pairs(session, found)]
        disputed = [Finding(*pair) for pair in grades.open_disagreements(session, found)]
        qrels, report = grades.official_qrels(session, found), agreement.report_of(session, found)
        names = [topic.name for topic in topics.topics_of(session, found) if not topic.left_out]
        to_choose = workloads.totals_of(session, found).to_choose
    unfinished = [Finding(detail=f"{counted(to_choose, 'pair')} of the budget left")] if to_choose else []
    relevant = dict(zip(qrels.topics, count_by_topic(qrels, found.relevant_from).tolist(), strict=True))
    barren = [Finding(name) for name in names if relevant.get(name) == 0]
    unjudged = [Finding(name) for name in names if name not in relevant]
    low = [
        Finding(each.topic, None, f"kappa {each.values['kappa']:.2f} on {counted(each.items, 'pair')}{between}")
        for each in (*report.pairs, *report.topics)
        if each.low
        for between in ["" if each.topic else f" between {' and '.join(each.assessors)}"]
    ]
    return Readiness(
        [
            Check(
                "no-official-grade",
                f"{counted(len(ungraded), 'pair')} with no official grade",
                "Judge or adjudicate them, or leave their topics out.",
                ungraded,
                blocks=True,
            ),
            Check(
                "open-disagreement",
                counted(len(disputed), "open disagreement"),
                "The track's rule decides their grades unless you adjudicate.",
                disputed,
            ),
            Check(
                "low-agreement",
                f"{counted(len(low), 'case')} of low agreement",
                "Kappa is under 2/3. See whether the order of the runs survives other assessors.",
                low,
            ),
            Check(
                "no-relevant-document",
                f"{counted(len(barren), 'topic')} with no relevant document",
                "Every run scores 0 on them, which lowers all means. You can leave them out.",
                barren,
            ),
            Check(
                "unjudged-topic",
                f"{counted(len(unjudged), 'topic')} with no judgments",
                "They are absent from the scores and the released qrels.",
                unjudged,
            ),
            Check(
                "unfinished-pool",
                "The adaptive pool is unfinished" if to_choose else "No adaptive pool is under way",
                "It goes on choosing documents as judgments come in. Finish it or stop it.",
                unfinished,
            ),
        ]
    )
