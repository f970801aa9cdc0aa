"""Dates and times, in the ways that people write them, as seconds since 1970."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np

from rkhs_studio.arrays import Array, Vector

DAY = 86_400
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:size]: k for k, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)}
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK_START = re.compile(r"(?:[Tt]|,? +)[0-9][0-9]?:")
_CLOCK = re.compile(
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?)?",
    re.IGNORECASE | re.ASCII,
)
#: `first` and `next` are the day and the month, in either order.
_SPELLINGS = [
    re.compile(_WEEKDAY + spelling, re.IGNORECASE | re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})(?P<sign>[-/.])(?P<month>\d\d?)(?P=sign)(?P<day>\d\d?)",
        r"(?P<year>(?:1[6-9]|20)\d\d)(?:-|M)(?P<month>\d\d)",
        r"(?P<first>\d\d?)(?P<sign>[-/.])(?P<next>\d\d?)(?P=sign)(?P<year>\d{4})",
        r"(?P<first>\d\d?)/(?P<next>\d\d?)/(?P<year>\d\d)",
        r"(?P<first>\d\d)\.(?P<next>\d\d)\.(?P<year>\d\d)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?{_NAME}[-,/]? ?(?P<year>\d{{4}}|\d\d)",
        rf"{_NAME}[- ](?P<day>\d\d?)(?:st|nd|rd|th)?(?:,? |-)(?P<year>\d{{4}})",
        rf"{_NAME}[- ](?P<year>\d{{4}})",
    )
]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class AmbiguousDates(ValueError):
    """Each text is a date with its day first, and with its month first."""


def seconds_of(texts: Sequence[str], order: str = "auto") -> Vector | None:
    """None unless each text is a date. `order` is "day_first", "month_first" or "auto"."""
    if (iso := _iso_seconds(texts)) is not None:
        return iso
    readings = {}
    days, clocks = zip(*map(_day_and_clock, texts), strict=True)
    for attempt in ("day_first", "month_first") if order == "auto" else (order,):
        with suppress(ValueError, OverflowError):
            readings[attempt] = _seconds(days, clocks, attempt == "day_first")
    if len(readings) < 2:
        return next(iter(readings.values()), None)
    day_first, month_first = readings.values()
    if np.array_equal(day_first, month_first) or "." in texts[0][:3]:  # No country writes 01.31.2024.
        return day_first
    # The first of each month is likelier than the first twelve days of each January.
    monthly = [seconds for seconds in readings.values() if len(seconds) > 12 and _is_monthly(seconds)]
    if len(monthly) != 1:
        raise AmbiguousDates
    return monthly[0]


def is_date(text: str) -> bool:
    return any(seconds_of([text], order) is not None for order in ("day_first", "month_first"))


def is_century_in_doubt(text: str, seconds: Vector) -> bool:
    """Whether dates that are written like this one lack their century, and some came out after 2029."""
    return not re.search(r"\d{4}", text) and seconds.max() >= datetime(2030, 1, 1, tzinfo=UTC).timestamp()


def _is_monthly(seconds: Vector) -> bool:
    days = as_dates(seconds)
    return bool((days == days.astype("M8[M]")).all())


def _iso_seconds(texts: Sequence[str]) -> Vector | None:
    """The quick way, for dates as programs write them. numpy would take "today" and "2024" too."""
    if min(map(len, texts)) < 10 or not all(text[4] == "-" for text in texts):
        return None
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):  # It warns of each time zone.
        return as_seconds(np.array(texts, "M8[us]"))
    return None


def _day_and_clock(text: str) -> tuple[str, str]:
    cut = joint.start() if (joint := _CLOCK_START.search(text)) else len(text)
    return text[:cut], text[cut:]


def _seconds(days: Sequence[str], clocks: Sequence[str], is_day_first: bool) -> Vector:
    """Days repeat, and so do times of day: each is read once."""
    midnights = {day: _midnight(day, is_day_first) // _MICROSECOND for day in dict.fromkeys(days)}
    times = {clock: _time_of_day(clock) // _MICROSECOND for clock in dict.fromkeys(clocks)}
    return np.array(
        [(midnights[day] + times[clock]) / 10**6 for day, clock in zip(days, clocks, strict=True)]
    )


def _midnight(text: str, is_day_first: bool) -> timedelta:
    """The time since 1970."""
    if not (match := next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)):
        raise ValueError
    parts = match.groupdict()
    day, month = parts.get("day") or "1", parts.get("month", "")
    if "first" in parts:
        day, month = (parts["first"], parts["next"])[:: 1 if is_day_first else -1]
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 50 else 2000
    return datetime(year, _MONTH.get(month.lower()) or int(month), int(day), tzinfo=UTC) - _EPOCH


def _time_of_day(text: str) -> timedelta:
    """In universal time."""
    if not (parts := _CLOCK.fullmatch(text)):
        raise ValueError
    hour, minute, second = (float(parts[name] or 0) for name in ("hour", "minute", "second"))
    if hour > 24 or minute > 59 or second > 60:
        raise ValueError
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    if zone := parts["zone"]:
        hour, minute = hour - int(zone), minute - int(zone[0] + (parts["zone_minute"] or "0"))
    return timedelta(hours=hour, minutes=minute, seconds=second)


def as_dates(seconds: Vector) -> Array:
    """Seconds since 1970 as numpy's dates, in the coarsest unit that holds them all. NaN is NaT."""
    is_known = abs(seconds) < 1e12
    known = np.where(is_known, seconds, 0)
    unit = "us" if (known != np.rint(known)).any() else "s" if (known.astype(np.int64) % DAY).any() else "D"
    dates = np.rint(known * {"us": 1e6, "s": 1, "D": 1 / DAY}[unit]).astype(np.int64).astype(f"M8[{unit}]")
    dates[~is_known] = np.datetime64("NaT", "D")
    return np.asarray(dates)


def as_seconds(dates: Array) -> Vector:
    return np.asarray((dates.astype("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s"))
