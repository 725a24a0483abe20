"""Deadlines as people type and read them. Each belongs to a time zone and is shown with it."""

import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from campaign.errors import InputError, counted

ANYWHERE_ON_EARTH = "AoE"

_REMEDY = "Write it as 2027-08-01 or 2027-08-01 17:00"
# The one abbreviation that calls for participation use and that has a single meaning.
_ENDS_IN_AOE = re.compile(r" \(?aoe\)?\s*\Z", re.IGNORECASE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")


def zone_name(text: str) -> str:
    """The proper spelling of a time zone's name."""
    if text in ("UTC", ANYWHERE_ON_EARTH):
        return text
    names = {name.lower(): name for name in (*available_timezones() - {"localtime"}, ANYWHERE_ON_EARTH)}
    if name := names.get(text.strip().lower().replace(" ", "_")):
        return name
    raise InputError(f"There is no time zone called {text!r}", "Use a name such as UTC, AoE or Europe/Paris")


def zone(name: str) -> ZoneInfo:
    return ZoneInfo("Etc/GMT+12" if name == ANYWHERE_ON_EARTH else name)


def parse(given: str | date, timezone: str) -> datetime:
    """The instant meant, in UTC. A date alone means the end of that day in the zone."""
    if isinstance(given, str) and (named := _ENDS_IN_AOE.search(given)):
        given, timezone = given[: named.start()], ANYWHERE_ON_EARTH
    moment = _read(given.strip()) if isinstance(given, str) else given
    if not 1990 <= moment.year <= 2200:
        raise InputError(f"The year {moment.year} is not plausible", _REMEDY)
    if not isinstance(moment, datetime):
        return datetime.combine(moment + timedelta(days=1), time(), zone(timezone)).astimezone(UTC) - time.resolution
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone(timezone))
        if _is_unclear(moment):
            raise InputError(f"The clocks change at {given} in {timezone}", "Choose another time, or add its offset")
    return moment.astimezone(UTC)


def typed(deadline: datetime, timezone: str) -> str:
    """The shortest text that `parse` reads back as this instant."""
    local = deadline.astimezone(zone(timezone))
    if local.time() == time.max:
        return local.date().isoformat()
    whole_minute = not (local.second or local.microsecond)
    return (local if _is_unclear(local) else local.replace(tzinfo=None)).isoformat(
        " ", "minutes" if whole_minute else "auto"
    )


def shown(moment: datetime, timezone: str) -> str:
    """`2027-08-01 23:59 Europe/Paris`."""
    return f"{moment.astimezone(zone(timezone)):%Y-%m-%d %H:%M} {timezone}"


def time_left(deadline: datetime, now: datetime) -> str:
    """`3 days left`, rounded down so that it never promises too much; or `passed`."""
    seconds = (deadline - now).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return f"{counted(int(seconds // length), unit)} left"
    return f"{counted(int(seconds), 'second')} left" if seconds >= 0 else "passed"


def _is_unclear(local: datetime) -> bool:
    return local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset()


def _read(text: str) -> date:
    try:
        if iso := _ISO.fullmatch(text):
            try:
                return datetime.fromisoformat(text) if iso[1] else date.fromisoformat(text)
            except ValueError:
                pass  # such as "2027-08-01 05:00 pm"
        return _read_freely(text)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{text!r} is not a date", _REMEDY) from error


def _read_freely(text: str) -> date:
    from dateutil import parser

    def refuse_zone(name: str | None, offset: int | None) -> None:
        # Abbreviations are ambiguous, and the library reads UTC+2 as two hours behind UTC.
        if name or offset is not None:
            raise InputError(f"{text!r} names a time zone", "Leave it out, and set the track's time zone")

    # Two readings, with other defaults and the other order of day and month, show what the text leaves open.
    first, second = (
        parser.parse(text, default=datetime.combine(*default), dayfirst=day_first, tzinfos=refuse_zone)
        for default, day_first in (
            ((date(2000, 1, 1), time(0)), False),
            ((date(2004, 3, 3), time(1)), not text[:4].isdigit()),
        )
    )
    if first.date() != second.date() or str(first.year) not in text:
        raise InputError(f"{text!r} could mean more than one date", _REMEDY)
    return first if first == second else first.date()
