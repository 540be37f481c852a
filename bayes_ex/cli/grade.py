"""The command `grade`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from ..results import Status
from ..terminal import inert, listed, table
from .notices import announce_new_rules
from .preview import show_preview
from .similarity import load_comparison, mention_similarity

if TYPE_CHECKING:
    from ..gradebook import Gradebook, Standing

MOST_ROWS = 15


@click.command()
@click.argument("assignment")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student.")
@click.option("--force", is_flag=True, help="Also grade what has not changed.")
@click.option("--preview", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--workers", type=click.IntRange(1), metavar="N", help="[default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--unconfined", is_flag=True, help="Let students' code do whatever you can do.")
@click.option(
    "--new-secret", is_flag=True, help="Regrade on new hidden cases if the secret is lost."
)
def grade(
    assignment: str,
    students: tuple[str, ...],
    force: bool,
    preview: bool,
    workers: int | None,
    scheduler: str | None,
    unconfined: bool,
    new_secret: bool,
) -> None:
    """Grade new and changed submissions, and write feedback."""
    from ..course import Course
    from ..workflow.confinement import early_sandboxes, wants_confinement

    course = Course.open()
    name = course.assignment(assignment)
    with ExitStack() as stack:
        if not (preview or scheduler):
            size = len(students or course.submitters(name))
            wanted = min(size, workers or size)
            stack.enter_context(early_sandboxes(course, name, unconfined, wanted))
        # These imports take as long as the sandboxes' own, so the two go side by side.
        from ..gradebook import Gradebook
        from ..gradebook.students import submitter_named
        from ..workflow import batch

        book = stack.enter_context(Gradebook(course, read_only=preview))
        pool = batch.Workers(workers, scheduler, unconfined)
        students = tuple(submitter_named(book, name, typed) for typed in students)
        request = batch.GradeRequest(name, students, force, new_secret, pool)
        announce_new_rules(book, name)
        if preview:
            from ..workflow.preview import try_out

            show_preview(try_out(book, name, lambda b: batch.grade_class(b, request, progress_bar)))
        else:
            graded = batch.grade_class(book, request, progress_bar, [load_comparison])
            _show_outcome(book, request.assignment, graded, students)
            if graded and not scheduler:
                _show_confinement(wants_confinement(book.course, name, unconfined))
            mention_similarity(book, name, len(graded))
    if not students:
        book.course.refuse_misplaced(name)


def _show_confinement(is_wanted: bool) -> None:
    from ..sandbox import ConfinementMode, check_confinement

    mode = check_confinement() if is_wanted else ConfinementMode.NONE
    if mode != ConfinementMode.LANDLOCK:
        click.echo(f"\n{mode}")


def progress_bar(items: Iterator[Any], total: int) -> Iterable[Any]:
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # with no second thread, workers can be forked
    return tqdm(items, "Grading", total, leave=False, unit=" submissions", disable=None)


def _show_outcome(
    book: "Gradebook", assignment: str, graded: Sequence[str], only: Sequence[str] = ()
) -> None:
    from ..gradebook import standings

    everyone = [s for s in standings(book, assignment) if not only or s.student in only]
    flagged = [s for s in everyone if s.status == "flagged"]
    repaired = [s for s in everyone if any(sh.repairs and not sh.cleared for sh in s.notebooks)]
    stopped = [s for s in everyone if s.stopped]
    marks = [m for s in everyone for notebook in s.counted for m in notebook.marks.values()]
    unmarked = sum(m.status == Status.WRITTEN and m.score is None for m in marks)
    unchanged = max(len(everyone) - len(graded), 0)
    click.echo(f"{assignment}: {len(graded)} graded now, {unchanged} unchanged.\n")
    review = "bayes-ex review"
    export = f"bayes-ex export {assignment} --output grades.csv"
    limit = "nothing, unless the limit is too low for honest work"
    rows = [
        ("Graded", len(everyone) - len(flagged), export),
        ("Repaired", len(repaired), f"nothing; {review} shows the repairs"),
        ("Stopped at a limit", len(stopped), limit),
        ("Written answers to mark", unmarked, review),
        ("Need a person", len(flagged), "as listed below"),
    ]
    click.echo(table(("", "", "Next step"), [row for row in rows if row[1] or row is rows[0]]))
    _list(
        "Repaired",
        [(s.student, r) for s in repaired for sheet in s.notebooks for r in sheet.repairs],
    )
    _list("Stopped at a limit", [(s.student, s.stopped) for s in stopped], most_names=None)
    _list("Need a person", [(s.student, why) for s in flagged for why in _reasons(s)])


def _reasons(standing: "Standing") -> list[str]:
    flags = [f"{flag.reason} {flag.next_step}" for flag in standing.open_flags]
    return [*flags, *filter(None, [standing.lateness.undecided])]


def _list(heading: str, notes: Sequence[tuple[str, str]], most_names: int | None = 3) -> None:
    """Students with the same note share a line."""
    students: dict[str, list[str]] = {}
    for student, note in dict.fromkeys(notes):
        students.setdefault(note, []).append(student)
    if students:
        click.echo(f"\n{heading}:")
    for note, who in list(students.items())[:MOST_ROWS]:
        click.echo(inert(f"  {listed(who, most=most_names or len(who))}: {note}"))
    if len(students) > MOST_ROWS:
        click.echo(f"  … and {len(students) - MOST_ROWS} more, which bayes-ex review lists.")
