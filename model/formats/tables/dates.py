"""Dates and times of day, as seconds since 1970. Those with no zone count as UTC."""

import re
from contextlib import suppress
from datetime import date

from ..text import ask, shown
from .cells import JOINT

DAY = 86_400
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = r"(?:\d{1,4}|[a-z]{3,9})[-/. ]+(?:\d\d?|[a-z]{3,9})[-/., ]+\d{1,4}"
_MOMENT = re.compile(
    rf"\s*(?:(?P<date>{_DATE})(?:[T ,_/-]+|$))?"
    r"(?:(?P<first>\d{1,6}):(?P<second>\d\d?)(?::(?P<third>\d\d?))?(?:[.,](?P<fraction>\d{1,30}))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?:z|utc|gmt)?(?:(?P<zone>[-+]\d\d):?(?P<minutes>\d\d)?)?)?\s*",
    re.IGNORECASE,
)
# Such as 1.234.567, which is a number although it has the three parts of a date.
_GROUPED = re.compile(r"\s*\d+([. ]\d{3})+\s*")


def moment_in(cell: str) -> re.Match[str] | None:
    """The parts of a cell that holds a date, a time of day or both."""
    found = _MOMENT.fullmatch(cell[:100])
    return found if found and cell.strip() and not _GROUPED.fullmatch(cell) else None


def is_hours_or_minutes(column: str) -> bool:
    """Whether nothing shows if a column's 10:05 is past ten o'clock or ten minutes in."""
    first = moment_in(column[:100].partition(JOINT)[0])
    if not first or first["date"] or first["third"] or first["half"]:
        return False
    return not re.search(r"[.,]|(?:\d{3}|2[4-9]|[3-9]\d):|:\d+:", column)


def date_order_of(column: str, notes: list[str]) -> str:
    """Whether the day, the month or the year comes first. Any one date may settle it."""
    dates = list(dict.fromkeys(re.findall(rf"(?i)(?<![^\0])\s*({_DATE})", column)))
    valid = [order for order in ("dmy", "mdy") if all(_day(d, order) is not None for d in dates)]
    if len(valid) < 2 or all(_day(each, "dmy") == _day(each, "mdy") for each in dates):
        return valid[0] if valid else "dmy"
    if "." in dates[0]:  # Nobody who writes dots puts the month first.
        return "dmy"
    if len(dates) == 1:  # The motion is the same either way.
        notes.append(f"Read {shown(dates[0])} with the day first.")
        return "dmy"
    example = next(each for each in dates if _day(each, "dmy") != _day(each, "mdy"))
    question = f"Does the day or the month come first? {shown(example)} can be either."
    raise ask(question, "date_order", "dmy or --date-order mdy")


def clock_seconds(column: str, date_order: str, hours: bool) -> str:
    """A column of moments as one of seconds. Other cells are left for `numbers_in` to refuse.

    With `hours`, a time of two parts is hours and minutes, and otherwise minutes and seconds.
    """
    days: dict[str | None, int | None] = {None: 0}

    def seconds(cell: str) -> str:
        if not (found := moment_in(cell)):
            return cell.replace(",", ";")
        text, first, second, third, fraction, half, zone, minutes = found.groups()
        if text not in days:
            days[text] = _day(text, date_order)
        if (day := days[text]) is None:
            return cell.replace(",", ";")
        hour, total = int(first or 0), int(second or 0)
        if half:
            hour = hour % 12 + (12 if half in "pP" else 0)
        total += 60 * hour
        if third or ((hours or text or half) and not fraction):
            total = 60 * total + int(third or 0)
        if zone:
            total -= 3600 * int(zone) + 60 * int(zone[0] + (minutes or "0"))
        total += DAY * day
        if fraction and total < 0:
            return repr(total + float("." + fraction))
        return f"{total}.{fraction or 0}"

    return JOINT.join(map(seconds, column.split(JOINT)))


def _day(text: str, order: str) -> int | None:
    """Days since 1970, or None if there is no such date in that order."""
    parts = re.findall(r"\d+|[a-z]+", text.lower())
    if len(parts[0]) == 4 and parts[0].isdigit():
        order = "ymd"
    elif order != "ymd" and not "".join(parts).isdigit():
        order = "dmy" if parts[0].isdigit() else "mdy"
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    with suppress(ValueError):
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        century = 2000 if len(year) < 3 else 0
        return (date(century + int(year), number, int(day)) - date(1970, 1, 1)).days
    return None
