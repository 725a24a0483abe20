"""The one table of who may do what in which phase."""

from collections.abc import Set
from enum import StrEnum

from campaign.db.models.tracks import Phase, Role


class Action(StrEnum):
    """Each value completes the sentence "You cannot ..."."""

    VIEW_TRACK = "see this track"
    MANAGE_TRACK = "manage this track"
    READ_TOPICS = "read the topics"
    READ_ALL_TOPIC_FIELDS = "read every field of the topics"
    READ_DOCUMENTS = "read documents"
    VIEW_TEAM = "see a team and its runs"
    CHECK_RUN = "check runs"
    SUBMIT_RUN = "submit or change runs"
    VIEW_ALL_RUNS = "see other teams' runs"
    PLAN_POOL = "plan the pool"
    MANAGE_JUDGING = "change pools, assignments or grades"
    IMPORT_JUDGMENTS = "import or retract judgments"
    JUDGE = "judge"
    VIEW_JUDGMENTS = "see judgments or unreleased scores"
    PUBLISH = "publish results"
    VIEW_RELEASE = "see released results"


ANYONE = None
ALWAYS = frozenset(Phase)
SINCE_OPEN = ALWAYS - {Phase.DRAFT}
SINCE_CLOSED = SINCE_OPEN - {Phase.OPEN}
SINCE_RELEASED = SINCE_CLOSED - {Phase.CLOSED}
PUBLIC = frozenset({Phase.PUBLIC})
OPEN = frozenset({Phase.OPEN})

_O, _P, _A = Role.ORGANISER, Role.PARTICIPANT, Role.ASSESSOR

# Someone with several roles may do what any one of them allows. Administrators organise every track.
RULES: dict[Action, dict[Role | None, Set[Phase]]] = {
    Action.VIEW_TRACK: {_O: ALWAYS, _P: ALWAYS, _A: ALWAYS, ANYONE: PUBLIC},
    Action.MANAGE_TRACK: {_O: ALWAYS},
    Action.READ_TOPICS: {_O: ALWAYS, _P: SINCE_OPEN, _A: SINCE_CLOSED, ANYONE: PUBLIC},
    Action.READ_ALL_TOPIC_FIELDS: {_O: ALWAYS, _P: SINCE_RELEASED, _A: SINCE_CLOSED, ANYONE: PUBLIC},
    Action.READ_DOCUMENTS: {_O: ALWAYS, _A: SINCE_CLOSED},
    Action.VIEW_TEAM: {_O: ALWAYS, _P: ALWAYS},
    Action.CHECK_RUN: {_O: ALWAYS, _P: SINCE_OPEN},
    # After the deadline or the close, an organiser's submission is recorded as late.
    Action.SUBMIT_RUN: {_O: SINCE_OPEN, _P: OPEN},
    Action.VIEW_ALL_RUNS: {_O: ALWAYS},
    Action.PLAN_POOL: {_O: ALWAYS},
    # Judging goes on after a release, for a correction.
    Action.MANAGE_JUDGING: {_O: SINCE_CLOSED},
    Action.IMPORT_JUDGMENTS: {_O: ALWAYS},
    Action.JUDGE: {_A: SINCE_CLOSED},
    Action.VIEW_JUDGMENTS: {_O: ALWAYS},
    Action.PUBLISH: {_O: SINCE_CLOSED},
    # Whose scores show is settled by each release's own audience.
    Action.VIEW_RELEASE: {_O: ALWAYS, _P: SINCE_RELEASED, ANYONE: PUBLIC},
}


def phases_for(action: Action, roles: Set[Role]) -> set[Phase]:
    """The phases in which someone who holds these roles may act."""
    return {phase for role, phases in RULES[action].items() if role is ANYONE or role in roles for phase in phases}
