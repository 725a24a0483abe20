"""Creating, editing, opening and closing tracks."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import exists, func, select

from campaign.db.models.collections import Collection
from campaign.db.models.tracks import Membership, Phase, Role, Topic, Track
from campaign.errors import InputError, NotFoundError, Problem, StateError, sample
from campaign.services import members, track_settings
from campaign.services.context import Context, TrackWork, Work
from campaign.services.names import checked_slug
from campaign.services.permissions import SINCE_RELEASED, Action, phases_for
from campaign.services.track_settings import TrackSettings, settings_of


@dataclass(frozen=True)
class Listed:
    name: str
    title: str
    phase: Phase
    deadline: datetime | None
    timezone: str
    open_registration: bool
    roles: frozenset[Role]


def create(ctx: Context, name: str, /, **given: Any) -> TrackSettings:
    """A draft track with the given `TrackSettings`. Whoever creates it organises it."""
    checked_slug(name, "track's name")
    settings = _validated(given)
    with ctx.write_installation() as work:
        _create(work, name, settings)
    return settings


def clone(ctx: Context, source: str, name: str, *, topics: bool = False) -> None:
    """A new draft with a track's settings but no deadline, and with its topics if asked. Its organisers may."""
    checked_slug(name, "track's name")
    with ctx.read(source, Action.MANAGE_TRACK) as old:
        settings = _validated(settings_of(old.track) | {"deadline": None})
        copied = list(old.session.scalars(select(Topic).where(Topic.track_id == old.track.id))) if topics else []
    with ctx.write_installation(admin=False) as work:
        new = _create(work, name, settings, cloned_from=source)
        work.session.add_all(
            Topic(track_id=new.track.id, name=topic.name, key=topic.key, position=topic.position, fields=topic.fields)
            for topic in copied
        )


def settings(ctx: Context, track: str) -> dict[str, Any]:
    """The track's settings, in the form that `create` and `edit` take."""
    with ctx.read(track, Action.MANAGE_TRACK) as work:
        return settings_of(work.track)


def edit(ctx: Context, track: str, /, **changes: Any) -> list[str]:
    """Change some settings, unless that would strand stored data. Returns the names of those that changed."""
    from campaign.services import track_edits

    with ctx.read(track, Action.MANAGE_TRACK) as work:
        ranked = track_edits.rank_again(work, _merged(work.track, changes).trec_eval)
    with ctx.write(track, Action.MANAGE_TRACK) as work:
        before = settings_of(work.track)
        _apply(work, work.track, _merged(work.track, changes))
        changed = {name: [before[name], now] for name, now in settings_of(work.track).items() if now != before[name]}
        if changed:
            track_edits.follow(work, changed.keys(), ranked)
            work.record("track.edit", f"Changed {sample(changed, 20)}", changes=changed)
        return list(changed)


def open_track(ctx: Context, track: str) -> None:
    """Show the topics to participants and take runs; a closed track reopens unless it has had a release."""
    with ctx.write(track, Action.MANAGE_TRACK) as work:
        if work.track.phase in SINCE_RELEASED:
            raise StateError(f"{track} cannot reopen after a release", "Add a late run, or clone the track")
        if not work.session.scalar(select(exists().where(Topic.track_id == work.track.id))):
            raise StateError(f"{track} has no topics", "Load them first")
        _enter(work, Phase.OPEN, "track.open", "Opened the track for runs")


def close_track(ctx: Context, track: str) -> None:
    """Take no more runs, so that pooling and judging can start."""
    with ctx.write(track, Action.MANAGE_TRACK) as work:
        if work.track.phase not in SINCE_RELEASED:
            _enter(work, Phase.CLOSED, "track.close", "Closed the track for runs")


def list_tracks(ctx: Context) -> list[Listed]:
    """The tracks that the caller may see or ask to join, newest first, with the caller's roles."""
    with ctx.read_installation(admin=False) as work:
        held: dict[int, set[Role]] = {}
        for membership in work.session.scalars(select(Membership).where(Membership.user_id == ctx.user_id)):
            held.setdefault(membership.track_id, set()).add(membership.role)
        listed = []
        for track in work.session.scalars(select(Track).order_by(Track.id.desc())):
            roles = frozenset(held.get(track.id, set()) | ({Role.ORGANISER} if work.is_admin else set()))
            joinable = track.open_registration and track.phase in (Phase.DRAFT, Phase.OPEN)
            if joinable or track.phase in phases_for(Action.VIEW_TRACK, roles):
                listed.append(
                    Listed(track.name, track.title, track.phase, track.deadline, track.timezone, joinable, roles)
                )
        return listed


def usable_collections(work: Work) -> list[Collection]:
    """Collections are licensed: an organiser may choose only those of the tracks that they already organise."""
    chosen = select(Collection).order_by(Collection.name)
    if not work.is_admin:
        mine = (Membership.user_id == (work.user and work.user.id), Membership.role == Role.ORGANISER)
        chosen = chosen.where(Collection.id.in_(select(Track.collection_id).join(Membership).where(*mine)))
    return list(work.session.scalars(chosen))


def _validated(given: Mapping[str, Any]) -> TrackSettings:
    checked = track_settings.validated(given)
    if "measures" in given:
        from campaign.services.evaluation import check_measures

        try:
            check_measures(checked.measures, checked.trec_eval)
        except InputError as error:
            raise InputError.of([Problem("measures", error.cause, error.remedy)]) from error
    return checked


def _merged(track: Track, changes: Mapping[str, Any]) -> TrackSettings:
    # Labels that the organiser never wrote follow the scale and its threshold; written ones stay with their grades.
    usual = track_settings.usual_labels(list(track.scale), track.relevant_from)
    written = {} if track.scale == usual else track.scale
    merged = settings_of(track) | dict(changes)
    grades = track_settings.given_grades(changes.get("grades", list(track.scale)))
    if {grade.value: grade.label for grade in grades} == usual:
        grades = [grade.model_copy(update={"label": ""}) for grade in grades]
    merged["grades"] = [{"value": each.value, "label": each.label or written.get(each.value, "")} for each in grades]
    return _validated(merged)


def _create(work: Work, name: str, chosen: TrackSettings, **details: Any) -> TrackWork:
    if work.session.scalar(select(exists().where(func.lower(Track.name) == name.lower()))):
        raise StateError(f"There is already a track named {name!r}", "Choose another name, or edit that one")
    track = Track(name=name, created_at=work.now)
    _apply(work, track, chosen)
    work.session.add(track)
    work.session.flush()
    new = work.on(track)
    new.record("track.create", f"Created the track {name}", settings=settings_of(track), **details)
    if work.user:
        members.grant(new, work.user, Role.ORGANISER)
    return new


def _apply(work: Work, track: Track, chosen: TrackSettings) -> None:
    usable = {collection.name: collection for collection in usable_collections(work)}
    if chosen.collection and chosen.collection not in usable:
        remedy = f"Choose from {sample(usable)}" if usable else "Load it first, with `campaign collection load`"
        raise NotFoundError(f"There is no collection named {chosen.collection!r}", remedy)
    for name, value in chosen.model_dump().items():
        setattr(track, name, usable.get(value) if name == "collection" else value)


def _enter(work: TrackWork, phase: Phase, action: str, summary: str) -> None:
    if work.track.phase is not phase:
        work.track.phase = phase
        work.record(action, summary)
