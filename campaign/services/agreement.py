"""How far a track's assessors agree with each other, and its model sources with them."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from campaign.analysis.agreement import Agreement, Report, by_pair, scale_of
from campaign.analysis.agreement_sets import compare_sets, ratings_of
from campaign.db.models.tracks import Topic, Track
from campaign.db.models.users import User
from campaign.errors import InputError, NotFoundError, sample
from campaign.formats.qrels import Qrels
from campaign.services import grades, official
from campaign.services.context import Context
from campaign.services.judging_queries import model_sources, topic_ids, topic_names, user_names
from campaign.services.names import name_key
from campaign.services.permissions import Action
from campaign.services.primaries import primaries_of

# No name holds a slash, so this is nobody's.
PEOPLE = "official/people"


def report(ctx: Context, track: str, assessors: Sequence[str] = (), relevant_from: int | None = None) -> Report:
    with ctx.read(track, Action.VIEW_JUDGMENTS) as work:
        return report_of(work.session, work.track, assessors, relevant_from, models=True)


def report_of(
    session: Session,
    track: Track,
    assessors: Sequence[str] = (),
    relevant_from: int | None = None,
    *,
    models: bool = False,
) -> Report:
    """Agreement on the latest grades of the named assessors, or of everyone. Rulings play no part in it.

    With `models`, model sources are paired with everyone and held against the people's official grades. They enter
    the figures by topic and overall only when they are named.
    """
    level, scale = track.relevant_from if relevant_from is None else relevant_from, list(track.scale)
    if relevant_from is not None and not scale[0] < level <= scale[-1]:
        raise InputError(f"Relevant from {level} puts every grade on one side", f"The grades are {sample(scale, 12)}")
    sets = grades.assessors_qrels(session, track, models=models)
    sources = set(user_names(session, model_sources(session, track)).values())
    if assessors:
        sets = _named(sets, assessors, track)
    sets = dict(sorted(sets.items(), key=lambda entry: entry[0] in sources))
    primaries = select(Topic.name, User.name).join(User, User.id == Topic.primary_assessor_id)
    found = compare_sets(
        sets,
        level,
        grades=scale,
        topics=list(topic_names(session, track).values()),
        panel=[name for name in sets if assessors or name not in sources],
        primary=dict(session.execute(primaries.where(Topic.track_id == track.id)).all()),
    )
    labels = {name: qrels for name, qrels in sets.items() if name in sources}
    return replace(found, models=_against_people(session, track, labels, level)) if labels else found


def _named(sets: dict[str, Qrels], assessors: Sequence[str], track: Track) -> dict[str, Qrels]:
    names = {name_key(name): name for name in sets}
    if unknown := [name for name in assessors if name_key(name) not in names]:
        remedy = f"Its assessors are {sample(sets, 20)}" if sets else "Judge or import some first"
        raise NotFoundError(f"{track.name} has no grades by {sample(unknown)}", remedy)
    chosen = {name: sets[name] for name in (names[name_key(each)] for each in assessors)}
    if len(chosen) < 2:
        raise InputError("Agreement needs at least two assessors", "Name another, or none for everyone")
    return chosen


def _against_people(session: Session, track: Track, labels: dict[str, Qrels], level: int) -> list[Agreement]:
    if grades.counted_models(session, track):  # the stored grades are then partly the models' own
        topics, names = topic_ids(track), topic_names(session, track)
        found = official.outcomes(session, track, topics, primaries_of(session, track, topics), people_only=True)
        rows = [
            (names[topic], document, outcome.grade)
            for topic, documents in found.items()
            for document, outcome in documents.items()
            if outcome.grade is not None
        ]
        people = Qrels.of(*([row[at] for row in rows] for at in range(3)))
    else:
        people = grades.official_qrels(session, track)
    pairs = by_pair(ratings_of({PEOPLE: people, **labels}), scale_of(list(track.scale), level))
    return [pair for pair in pairs if pair.assessors[0] == PEOPLE]
