"""The late policy says what handing in after the due date costs. Times are in UTC unless shown."""

import math
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo

from .course import CONFIG, Course
from .errors import UserError
from .terminal import counted
from .typed_times import deadline, time_zone

DAY = timedelta(days=1)


@dataclass(frozen=True)
class LatePolicy:
    """These are an assignment's settings for its due date and for late work."""

    due: datetime | None = None
    zone: tzinfo | None = None
    grace: timedelta = field(default_factory=timedelta)
    per_day: float = 0
    cutoff_days: float | None = None

    @classmethod
    def of(cls, course: Course, assignment: str) -> "LatePolicy":
        """Read the settings alone. The gradebook's `Deadlines` knows which due date counts."""
        name, due = (course.setting(assignment, setting) for setting in ("time_zone", "due"))
        zone = time_zone(str(name)) if name else None
        per_day, cutoff = _amount(course, assignment, "late_per_day"), None
        if per_day is not None and per_day > 1:
            raise UserError(
                f'In {CONFIG}, late_per_day is {per_day:g}. For a tenth a day, write 0.1 or "10%".'
            )
        if per_day is None and course.config.LateSubmissionPlugin.get("penalty_method") == "zero":
            cutoff = 0
        own_cutoff = _amount(course, assignment, "late_cutoff_days")
        return cls(
            deadline(str(due), zone, f"In {CONFIG}, due") if due else None,
            zone,
            timedelta(minutes=_amount(course, assignment, "grace_minutes") or 0),
            per_day or 0,
            cutoff if own_cutoff is None else own_cutoff,
        )

    @property
    def penalises(self) -> bool:
        return self.per_day > 0 or self.cutoff_days is not None

    @property
    def all_or_nothing(self) -> bool:
        """Whether knowing that work is late is enough, without knowing by how much."""
        return not self.grace and (self.per_day == 1 or self.cutoff_days == 0)

    def local(self, time: datetime) -> datetime:
        return time.astimezone(self.zone or UTC)

    def show(self, time: datetime) -> str:
        return f"{self.local(time):%a %d %b %Y, %H:%M %Z}"

    def later(self, time: datetime, days: float) -> datetime:
        """Add days by the course's clock, so that summer time moves no deadline by an hour."""
        return (self.local(time) + days * DAY).astimezone(UTC)

    def days_late(self, time: datetime, due: datetime) -> float:
        """Return the days past the grace period, which are 0 for work that is on time."""
        time, last = time.replace(microsecond=0), due + self.grace
        if time <= last:
            return 0
        return max((self.local(time) - self.local(last)) / DAY, 1e-6)

    def cost(self, time: datetime, due: datetime) -> tuple[float, str]:
        """Return the share of the score that is lost, and why, in words for the student."""
        days = self.days_late(time, due)
        if time.replace(microsecond=0) <= due:
            return 0, ""
        when = f"Handed in {self.show(time)}, after the deadline of {self.show(due)}"
        if not days:
            return 0, f"{when} but within the grace period, so there is no penalty."
        if self.cutoff_days is not None and days > self.cutoff_days:
            limit = f"more than {counted(self.cutoff_days, 'day')} " if self.cutoff_days else ""
            return 1, f"{when}. Work that is {limit}late earns no marks."
        if not self.per_day:
            return 0, f"{when}. There is no penalty."
        share = min(1, round(math.ceil(days) * self.per_day, 9))
        return share, (
            f"{when}. Each day or part of a day costs {self.per_day * 100:g}% of your score: "
            f"{share * 100:g}% for {counted(math.ceil(days), 'day')}."
        )


def _amount(course: Course, assignment: str, name: str) -> float | None:
    value = course.setting(assignment, name)
    if value is None:
        return None
    percent = "%?" if name == "late_per_day" else ""
    if not (match := re.fullmatch(rf"(\d{{0,6}}\.?\d+) *({percent})", str(value).strip())):
        raise UserError(f"In {CONFIG}, {name} is {value!r}. Set it to a number, 0 or more.")
    return min(float(match[1]), 1e6) / (100 if match[2] else 1)
