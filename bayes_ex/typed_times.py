"""Times and time zones are read here as people and LMSs write them, and never guessed."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from .course import CONFIG, Course
from .errors import UserError

EXAMPLE = 'Write it like "2027-03-05 17:00".'
SET_ZONE = f'Set c.BayesEx.time_zone in {CONFIG}, to a name like "America/New_York".'


@cache
def time_zone(name: str) -> tzinfo:
    # EST, MST and GMT+1 are in the database too, but ignore summer time.
    if name.upper() in ("UTC", "GMT"):
        return UTC
    wanted = name.strip().replace(" ", "_")
    if "/" not in wanted:
        raise UserError(f"{name!r} is no place's time zone. {SET_ZONE}")
    try:
        return ZoneInfo(wanted)
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == wanted.lower():
                return ZoneInfo(known)
    raise UserError(f"There is no time zone {name!r}. {SET_ZONE}")


def deadline(text: str, zone: tzinfo | None, what: str) -> datetime:
    """Read a deadline. A date alone, or 23:59, lasts to the end of that day."""
    time = _zoned(text, zone, what, all_day=True)
    if (time.hour, time.minute, time.second) == (23, 59, 0):
        time = time.replace(second=59)
    # Of a clock time that comes twice, the one that favours the student.
    return max(time.replace(fold=fold).astimezone(UTC) for fold in (0, 1))


def moment(text: str, zone: tzinfo | None, what: str) -> datetime:
    return _zoned(text, zone, what, all_day=False).astimezone(UTC)


def stamped_time(course: Course, stamp: bytes) -> datetime | None:
    """Read the time in a timestamp.txt. As in nbgrader, one with no zone is in UTC."""
    from dateutil.tz import gettz

    zone = course.config.Exchange.get("timezone") or course.config.BayesEx.get("time_zone", "UTC")
    try:
        time = written_time(stamp[:200].decode("utf-8-sig"), gettz(zone))
        time = time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return time if 1900 <= time.year < 2100 else None  # any other may not be stored or shown


@cache
def _zoned(text: str, zone: tzinfo | None, what: str, *, all_day: bool) -> datetime:
    try:
        time = written_time(text, zone, all_day=all_day)
    except ValueError as error:
        raise UserError(f"{what} is {text!r}, which {error}. {EXAMPLE}") from error
    if not (time.tzinfo or zone):
        raise UserError(f"{what} is {text!r}, in no time zone. {SET_ZONE}")
    return time if time.tzinfo else time.replace(tzinfo=zone)


def written_time(text: str, zone: tzinfo | None = None, *, all_day: bool = False) -> datetime:
    """Read a time, naive if it names no zone. Raise ValueError where that would take a guess."""
    if place := re.search(r"\b[A-Za-z]+(/[A-Za-z_-]+)+", text):
        time = written_time(text.replace(place[0], ""), all_day=all_day)
        try:
            return time.replace(tzinfo=time_zone(place[0]))
        except UserError as error:
            raise ValueError("has an unknown time zone") from error
    # dateutil takes UTC+2 for two hours behind UTC, 17.30 for a fraction and P.M. for a zone.
    text = re.sub(r"(?i)(UTC|GMT) ?(?=[+-])", " ", " ".join(text.split()))
    text = re.sub(r"(?<= )(\d\d?)\.(\d\d)(?![\d.])", r"\1:\2", text).upper()
    text = re.sub(r"([AP])\. ?M\.?", r"\1M", text)
    if not re.search(r"(?<![\d:+])(19|20)\d\d", text):
        raise ValueError("has no year such as 2027")
    first, second = (_parse(text, datetime(2000 + n, n, n, n)) for n in (1, 3))
    if first.date() != second.date():
        raise ValueError("is not a whole date")
    if not re.match(r"\D*\d{4}", text) and _parse(text, first, dayfirst=True) != first:
        raise ValueError("could have the day or the month first")
    if first.hour != second.hour:
        if not all_day:
            raise ValueError("has no time of day")
        first = first.replace(hour=23, minute=59)
    # Several zones share a name such as CST, so only the course's own is accepted.
    if (name := first.tzname()) and not name.startswith("UTC"):
        first = first.replace(tzinfo=zone)
        first = first.replace(fold=name != first.tzname())  # in the hour that comes twice
        if name != first.tzname():
            raise ValueError(f"has {name}, which is not the course's time zone on that day")
    return first


def _parse(text: str, default: datetime, **order: Any) -> datetime:
    from dateutil.parser import parse

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        return timezone(timedelta(0), name) if name else None  # the caller resolves the name

    try:
        return parse(text[:100], default=default, tzinfos=zone, **order)
    except (ValueError, OverflowError) as error:
        raise ValueError("is no date") from error
