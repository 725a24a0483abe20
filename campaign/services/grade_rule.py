"""The rule that makes one official grade of the grades that a pair was given."""

from collections import Counter

from campaign.db.models.judgments import Basis


def decide(
    grades: dict[int, int], ruling: int | None, primary: int | None, by_majority: bool
) -> tuple[int | None, Basis | None]:
    """The official grade and whose it is, or neither. `grades` holds each assessor's latest.

    It is the adjudicator's `ruling`; else the primary assessor's; else the others', if they all agree. By majority,
    it is the ruling, or else the grade that more than half gave.
    """
    if ruling is not None:
        return ruling, Basis.ADJUDICATOR
    if primary in grades and not by_majority:
        return grades[primary], Basis.PRIMARY
    if len(given := set(grades.values())) == 1:
        return given.pop(), Basis.UNANIMOUS
    if by_majority and grades:
        ((grade, votes),) = Counter(grades.values()).most_common(1)
        if 2 * votes > len(grades):
            return grade, Basis.MAJORITY
    return None, None
