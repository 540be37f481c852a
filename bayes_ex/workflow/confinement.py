"""This decides whether a run's workers confine students' code, and which folders they hide."""

from contextlib import AbstractContextManager

from ..course import STEPS, Course
from ..errors import UserError
from ..notebooks.assignment import Assignment, source_code
from ..sandbox import CannotConfine, ConfinementMode, Setup, check_confinement
from ..sandbox.early_servers import head_start
from ..sandbox.libraries import to_rehearse
from .worker_config import WorkerConfig

MOST_EARLY = 2  # they are wasted if it turns out that there is nothing to grade


def worker_config(
    course: Course, assignment: Assignment, run_id: str, unconfined: bool = False
) -> WorkerConfig:
    confined = wants_confinement(course, assignment.name, unconfined)
    return WorkerConfig(run_id, assignment, hidden_folders(course), confined)


def early_sandboxes(
    course: Course, name: str, unconfined: bool, wanted: int = 1
) -> AbstractContextManager[None]:
    """Have the first sandboxes import their libraries while this process gets ready."""
    rehearsed = to_rehearse("\n".join(source_code(course, name)), course.key(name).exists())
    confined = wants_confinement(course, name, unconfined)
    first_stage = Setup(hidden=hidden_folders(course), confined=confined, rehearsed=rehearsed)
    return head_start(first_stage, min(wanted, MOST_EARLY))


def wants_confinement(course: Course, assignment: str, unconfined: bool) -> bool:
    """Tell whether neither the option `unconfined` nor the setting turns confinement off."""
    return not (unconfined or course.setting(assignment, "unconfined") is True)


def hidden_folders(course: Course) -> tuple[str, ...]:
    """List the course, its parts that are elsewhere, and earlier terms, which hold its keys too."""
    if course.original is not course:
        return str(course.root), *hidden_folders(course.original)
    parts = [*map(course.folder, STEPS), course.key("").parent, course.gradebook]
    parts += course.earlier_terms
    outside = {path for part in parts if not (path := part.resolve()).is_relative_to(course.root)}
    return str(course.root), *sorted(map(str, outside))


def require_confinement(config: WorkerConfig) -> None:
    if config.confined:
        try:
            check_confinement()
        except CannotConfine as error:
            raise cannot_confine(error) from error


def cannot_confine(cause: CannotConfine) -> UserError:
    return UserError(
        f"This system cannot confine students' code. {str(cause).rstrip('.')}. Otherwise, pass "
        "--unconfined to let that code do whatever you can."
    )


def best_confinement() -> ConfinementMode:
    try:
        return check_confinement()
    except CannotConfine:
        return ConfinementMode.NONE


def can_confine() -> bool:
    """Tell whether code can be confined here with nothing asked of the course's permissions."""
    return best_confinement() == ConfinementMode.LANDLOCK
