"""The option `--preview` of `grade` and `void` prints these tables."""

from typing import TYPE_CHECKING

import click

from ..terminal import counted, table

if TYPE_CHECKING:
    from ..gradebook.last_scores import RecordedScore
    from ..workflow.preview import Preview


def show_preview(found: "Preview") -> None:
    """List the marks and the scores that would change."""
    if rows := [(m.student, m.question, *map(shown_mark, (m.old, m.new))) for m in found.marks]:
        click.echo(table(("Student", "Question", "From", "To"), rows) + "\n")
    students = counted(len({each.student for each in found.marks}), "student")
    show_scores(found, f"{counted(len(rows), 'mark')} of {students} would move, and ")


def show_scores(found: "Preview", also: str = "") -> None:
    """List the scores that would change. `also` starts the closing sentence."""
    if rows := [(each.student, _total(each.old), _total(each.new)) for each in found.scores]:
        click.echo(table(("Student", "Score so far", "Would be"), rows) + "\n")
    click.echo(f"{also}{counted(len(rows), 'score')} would change. Nothing was written.")


def _total(recorded: "RecordedScore | None") -> str:
    from ..gradebook import ScoreStatus
    from ..gradebook.scores import figure

    if recorded is None or recorded.status == ScoreStatus.UNGRADED:
        return ScoreStatus.UNGRADED
    pending = "" if recorded.status == ScoreStatus.GRADED else f" ({recorded.status})"
    return f"{figure(recorded.score)}/{figure(recorded.points)}{pending}"


def shown_mark(score: float | None) -> str:
    return "no mark" if score is None else f"{score:.4g}"
