"""The command that tries a course and writes nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ..errors import UserError
from ..terminal import counted, inert

if TYPE_CHECKING:
    from ..authoring.course_check.findings import Finding


@click.command()
@click.argument("assignment", required=False)
def check(assignment: str | None) -> None:
    """Try a course's sources and settings, writing nothing.

    Run it first in a course that comes from nbgrader. It exits with 1 if there is anything to fix.
    """
    from ..course import Course

    course = Course.open()
    names = [course.assignment(assignment)] if assignment else course.assignments

    from ..authoring.course_check.findings import Severity
    from ..authoring.course_check.settings import course_findings
    from ..authoring.course_check.sources import try_assignment

    if not names:
        example = course.shown(course.folder("source", "NAME") / "NAME.ipynb")
        raise UserError(f"There is no assignment to check. Put a notebook at {example}.")
    findings = list(course_findings(course))
    if findings:
        _show("The course", findings)
    for name in names:
        trial = try_assignment(course, name)
        _show(f"{name}: {trial.summary}", trial.findings)
        findings += trial.findings
    if faults := sum(finding.severity == Severity.FAULT for finding in findings):
        click.echo(f"\n{counted(faults, 'thing')} to fix. Then run `bayes-ex check` again.")
        raise SystemExit(1)
    waiting = next((name for name in names if course.submitters(name)), None)
    step = f"grade {waiting} --preview" if waiting else "status"
    click.echo(f"\nNothing to fix. Next: bayes-ex {step}")


def _show(heading: str, findings: Sequence["Finding"]) -> None:
    click.echo(inert(heading))
    for finding in findings:
        click.echo(f"  {finding.severity}: {inert(finding.text)}")
        for line in filter(str.strip, finding.details):
            click.echo(f"      {inert(line)}")
