"""`bayes-ex export` writes the scores, as a table of ours or into an LMS's sheet."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import UserError
from ..terminal import counted, inert
from .notices import warn_of_deadlines
from .open_course import open_course

if TYPE_CHECKING:
    from ..gradebook import Gradebook
    from ..gradebook.student_scores import StudentScore
    from ..lms.upload_sheet import FilledSheet

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("assignment", required=False)
@click.option("--into", metavar="SHEET", type=FILE, help="Fill in this sheet from the LMS.")
@click.option("--output", "-o", type=FILE, help="The file to write.  [default: print the table]")
@click.option("--by-question", is_flag=True, help="A row for each answer, final or not.")
@click.option("--column", metavar="TITLE", help="The assignment's column in SHEET.")
@click.option(
    "--points",
    type=click.FloatRange(0, 1e9, min_open=True),
    metavar="N",
    help="Scale to this many points.  [default: as SHEET says]",
)
@click.option(
    "--match",
    "pairs",
    multiple=True,
    metavar="STUDENT=ID",
    help="This student is the row of SHEET with this id. It is remembered.",
)
def export(
    assignment: str | None,
    into: Path | None,
    output: Path | None,
    by_question: bool,
    column: str | None,
    points: float | None,
    pairs: tuple[str, ...],
) -> None:
    """Write final scores, and the feedback to hand back.

    With no ASSIGNMENT, write the whole course's table.
    """
    from ..gradebook.lateness import NO_TIME
    from ..lms import score_tables
    from ..lms.sheets import GradeSheet
    from ..lms.upload_sheet import fill
    from ..workflow.progress import note_export

    _check_options(assignment, into, output, by_question, bool(column or points or pairs))
    with open_course(assignment, read_only=by_question) as (book, name):
        if by_question:
            return _write(score_tables.question_table(book, name), output, f"{name} by question")
        if not name:
            return _write_course(book, output)
        results = _current(book, name)
        if into and output:
            sheet = GradeSheet.read(into)
            filled = fill(book, name, results, sheet, column, points, pairs)
            what = f"{sheet.system.name}'s sheet, with {counted(filled.written, 'score')},"
            _write(filled.content, output, what)
            _show(filled)
            results = filled.scores
        else:
            counts = Counter(each.status for each in results)
            summary = ", ".join(f"{count} {status}" for status, count in counts.most_common())
            _write(score_tables.assignment_table(results), output, f"{name} ({summary or 'empty'})")
        if untimed := sum(NO_TIME in each.note for each in results):
            submissions = counted(untimed, "submission")
            click.echo(f"No time is known for {submissions}, so no late penalty applies.", err=True)
        warn_of_deadlines(book, name)
        if output:
            _return_feedback(book, name, results, output)
            note_export(book, name, results)


def _check_options(
    assignment: str | None,
    into: Path | None,
    output: Path | None,
    by_question: bool,
    for_sheet: bool,
) -> None:
    if by_question and (into or not assignment):
        raise UserError("Write: bayes-ex export ASSIGNMENT --by-question [--output FILE]")
    if into and not (assignment and output):
        raise UserError("Write: bayes-ex export ASSIGNMENT --into SHEET --output FILE")
    if into and output and into.resolve() == output.resolve():
        raise UserError(f"The upload leaves out most of {into}. Give --output another name.")
    if for_sheet and not into:
        raise UserError("--column, --points and --match are for a sheet. Add --into SHEET.")
    if output and output.exists() and not output.is_file():
        raise UserError(f"{output} is no ordinary file. Leave out --output to print the table.")


def _write_course(book: "Gradebook", output: Path | None) -> None:
    from ..gradebook.course_totals import TotalPolicy
    from ..gradebook.lms_ids import named_only
    from ..lms.score_tables import course_table

    policy, doubtful = TotalPolicy(book.course), named_only(book)
    everything = {each: _current(book, each) for each in book.course.assignments}
    _write(course_table(everything, policy, doubtful), output, "The course's table")
    if doubtful:
        note = (
            f"No total for {counted(len(doubtful), 'student')}, such as {min(doubtful)}: only a "
            "name joins their weeks, and two people may share one. Collect a Moodle download "
            "again with --roster. If that shows namesakes, add up their totals yourself."
        )
        click.echo(inert(note), err=True)


def _current(book: "Gradebook", assignment: str) -> list["StudentScore"]:
    from ..gradebook.student_scores import student_scores
    from ..workflow.publication import publish

    try:
        book.course.refuse_misplaced(assignment)
    except UserError as passed_over:  # the rest of the class is still exported
        click.echo(passed_over, err=True)
    publish(book, assignment)
    return student_scores(book, assignment)


def _write(content: bytes, output: Path | None, what: str) -> None:
    from ..files import write_whole

    if output:
        write_whole(output.resolve(), content)
        click.echo(inert(f"{what} is in {output}."))
    else:
        click.echo(content.decode("utf-8-sig").replace("\r\n", "\n"), nl=False)


def _show(filled: "FilledSheet") -> None:
    from ..lms.upload_sheet import HEADINGS, Remark

    points = filled.scores[0].points
    scale = f"out of {points:g}"
    if filled.points != points:
        scale = f"scaled from {points:g} points to {filled.points:g}"
    click.echo(inert(f'They are in the column "{filled.column}", {scale}.'))
    for group, heading in HEADINGS.items():
        if students := filled.named[group]:
            click.echo(f"\n{heading}:")
            click.echo("\n".join(f"  {inert(student)}" for student in students))
    if filled.named[Remark.ONLY_OURS]:
        click.echo("Where one of these does have a row, add --match STUDENT=ID.")


def _return_feedback(
    book: "Gradebook", assignment: str, results: Sequence["StudentScore"], output: Path
) -> None:
    from ..lms.feedback_zip import feedback_archive

    if returned := feedback_archive(book, assignment, results):
        click.echo()
        what = f"The feedback for {counted(returned.students, 'student')} with a final score"
        _write(returned.content, output.with_name(f"{output.stem}-feedback.zip"), what)
        for system in returned.systems:
            click.echo(system.returning)
        if returned.unreachable:
            students = ", ".join(returned.unreachable)
            click.echo(inert(f"Send these theirs from feedback/ yourself: {students}."))
