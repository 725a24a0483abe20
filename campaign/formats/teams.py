"""The list that says which team sent which run: a run's tag and its team on each line."""

import csv
import re

from campaign.errors import InputError, Problem
from campaign.formats.streams import Source, read_bytes, source_name
from campaign.formats.text import decode

_MAX_BYTES = 16 << 20
_RUN_HEADING = re.compile(r"(run|tag|file|submission|system)s?([ _-]?(id|tag|name))?", re.IGNORECASE)
_TEAM_HEADING = re.compile(r"(team|group|participant|organi[sz]ation)s?([ _-]?(id|name))?|pid", re.IGNORECASE)
_REMEDY = "Give each line a run's tag and then its team, or add a header that names the columns run and team"


def read_teams(source: Source, encoding: str | None = None) -> dict[str, str]:
    """Each run's team. A header may name the two columns among others, and have a title above it."""
    name = source_name(source)
    rows = _rows(decode(read_bytes(source, _MAX_BYTES), name, encoding), name)
    columns, width = (0, 1), 2
    for index, (_, cells) in enumerate(rows[:5]):
        if named := _columns(cells):
            columns, width, rows = named, len(cells), rows[index + 1 :]
            break
    teams: dict[str, str] = {}
    problems = []
    for line, cells in rows:
        tag, team_name = (cells[column] if column < len(cells) else "" for column in columns)
        if not (tag and team_name) or any(cells[width:]):
            problems.append(Problem("malformed", "This line is not a run and its team", _REMEDY, name, line))
        elif teams.setdefault(tag, team_name) != team_name:
            cause = f"The run {tag} is given to both {teams[tag]} and {team_name}"
            problems.append(Problem("repeated", cause, "Keep one of the lines", name, line))
    if problems:
        raise InputError.of(problems)
    return teams


def _rows(text: str, name: str) -> list[tuple[int, list[str]]]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(' \t,;|"')]
    lines = [(number, line) for number, line in lines if not line.lstrip().startswith("#")]
    # A tag holds no space, so a space separates only where no other separator is on most lines.
    separator = next((each for each in "\t;,|" if 2 * sum(each in line for _, line in lines) > len(lines)), None)
    if separator is None:
        # All that follows a tag is the team's name, unless a header names more columns.
        headers = (line.split() for _, line in lines[:1])
        is_wide = any(len(cells) > 2 and _columns(cells[:2]) for cells in headers)
        rows = ((number, line.strip().split(None, -1 if is_wide else 1)) for number, line in lines)
        return [(number, [cell.strip('"') for cell in cells]) for number, cells in rows]
    try:
        return [
            (number, [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))])
            for number, line in lines
        ]
    except csv.Error as error:
        raise InputError(f"This is not a table ({error})", _REMEDY, name) from error


def _columns(cells: list[str]) -> tuple[int, int] | None:
    """Where the run and the team are, if this row is a header."""
    run, team = (
        next((index for index, cell in enumerate(cells) if heading.fullmatch(cell)), None)
        for heading in (_RUN_HEADING, _TEAM_HEADING)
    )
    return None if run is None or team is None else (run, team)
