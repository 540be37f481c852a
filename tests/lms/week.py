"""A course whose notebooks earn whatever their `mark` is, so that each score shows whose it is."""

import csv
import io
import json
import re
import zipfile
from dataclasses import replace

from nbformat.v4 import new_code_cell, new_notebook

from bayes_ex.course import Course
from bayes_ex.gradebook import Gradebook, assignments, registration
from bayes_ex.gradebook.freshness import outdated
from bayes_ex.grading.grader import ungraded
from bayes_ex.notebooks.assignment import fingerprint
from bayes_ex.notebooks.discovery import snapshot
from bayes_ex.results import Flag, Result
from bayes_ex.workflow.save import save_submissions
from bayes_ex.workflow.worker import WorkerResult
from tests.helpers import bayes_ex

CONFIG = """
from bayes_ex.config import use_bayes_ex
c = get_config()
use_bayes_ex(c, __file__)
c.CourseDirectory.course_id = "small"
"""
FLAGGED, UNMARKED = "'flagged'", "'unmarked'"


def notebook(answer):
    def cell(source, name, **flags):
        plain = {"grade": False, "solution": False, "locked": False, "task": False}
        marks = plain | flags | {"grade_id": name, "schema_version": 3}
        return new_code_cell(source, id=name, metadata={"nbgrader": marks})

    check = cell("mark", "mark_check", grade=True, locked=True, points=20)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [cell(answer, "mark", solution=True), check]
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


BLANK = json.dumps(notebook("ANSWER"))


def work(mark):
    return BLANK.replace("ANSWER", f"mark = {mark}")


class Week:
    def __init__(self, root):
        self.root, self.files = root, 0

    @property
    def course(self):
        return Course.open(self.root)

    def run(self, *args, fails=False):
        return bayes_ex(self.root, *args, fails=fails)

    def configure(self, *lines, **settings):
        ours = [f"c.BayesEx.{name} = {value!r}" for name, value in settings.items()]
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write("\n".join([*lines, *ours, ""]))

    def file(self, content, suffix=".csv"):
        self.files += 1
        path = self.root.parent / f"download{self.files}{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def zip(self, files, packed=(2027, 3, 1, 0, 0, 0)):
        """A number in place of a file's text is a notebook with that mark."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, data in files.items():
                data = work(data) if isinstance(data, int | float) else data
                archive.writestr(zipfile.ZipInfo(name, packed), data)
        return self.file(content.getvalue(), ".zip")

    def collect(self, files, *options, assignment="ps1", roster=None, fails=False):
        archive = self.zip(files) if isinstance(files, dict) else files
        listed = ["--roster", self.file(roster)] if roster else []
        return self.run("collect", assignment, archive, *listed, *options, fails=fails)

    def folder(self, student, assignment="ps1"):
        return self.root / "submitted" / student / assignment

    def hand_in(self, student, mark, time=None, assignment="ps1"):
        folder = self.folder(student, assignment)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{assignment}.ipynb").write_text(work(mark))
        if time:
            (folder / "timestamp.txt").write_text(time)

    def names(self, student):
        return sorted(snapshot(self.folder(student)).files)

    def time(self, student):
        stamp = self.folder(student) / "timestamp.txt"
        return stamp.read_text() if stamp.exists() else None

    def submitted(self, assignment="ps1"):
        """Each student's mark, as their folder has it."""
        students = self.course.submitters(assignment)
        return {student: mark_in(self.folder(student, assignment)) for student in students}

    def kept(self, student):
        return sorted(map(mark_in, (self.root / ".bayes-ex/attempts/ps1" / student).glob("*")))

    def grade(self, assignment="ps1"):
        """Record what `bayes-ex grade` would, without waiting for its sandbox to start."""
        with Gradebook(self.course) as book:
            (template,) = assignments.current(book, assignment)
            registration.register(book, assignment, [template])
            for student in outdated(book, assignment):
                folder = self.folder(student, assignment)
                files, mark = snapshot(folder), mark_in(folder)
                flags = [Flag("It is odd.", "Look.")] if mark in (FLAGGED, None) else []
                graded = ungraded(template, flags, files.digest)
                if not flags:
                    kind = ("written", None) if mark == UNMARKED else ("partial", mark)
                    result = Result("mark_check", *kind, digest=files.digest)
                    graded = replace(graded, results=(result,))
                sources = fingerprint(book.course, assignment)
                finished = student, files, WorkerResult([graded])
                save_submissions(book, assignment, [finished], sources)

    def table(self, *assignment):
        self.run("export", *assignment, "--output", "table.csv")
        with (self.root / "table.csv").open(encoding="utf-8-sig", newline="") as table:
            return {row["student"]: row for row in csv.DictReader(table)}

    def scores(self, assignment="ps1"):
        """Each student's final score, or else their status."""
        rows = self.table(assignment).items()
        return {who: float(row["score"]) if row["score"] else row["status"] for who, row in rows}

    def fill(self, sheet, *options, assignment="ps1", fails=False):
        """The sheet once the upload is imported (or, for bytes, the upload), and what was said."""
        output = self.root / "filled.csv"
        into = ("--into", self.file(sheet), "--output", output)
        said = self.run("export", assignment, *into, *options, fails=fails)
        written = output.read_bytes() if output.exists() else b""
        return (imported(written, sheet) if written and isinstance(sheet, str) else written), said

    def feedback(self):
        with zipfile.ZipFile(self.root / "filled-feedback.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def ask(self, sql):
        with Gradebook(self.course) as book:
            return [tuple(row) for row in book.run(sql)]


def imported(upload, sheet):
    """Put every uploaded cell in the sheet, in the row that the first two cells name."""
    delimiter = ";" if ";" in sheet.partition("\n")[0] else ","
    (header, *rows), (titles, *uploaded) = (
        list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        for text in (sheet, upload.decode())
    )
    for cells in uploaded:
        (row,) = (
            row for row in rows if all(row[header.index(titles[i])] == cells[i] for i in (0, 1))
        )
        for title, cell in zip(titles, cells, strict=True):
            row[header.index(title)] = cell
    out = io.StringIO()
    csv.writer(
        out,
        delimiter=delimiter,
        quoting=csv.QUOTE_ALL if sheet.startswith('"') else csv.QUOTE_MINIMAL,
        lineterminator="\r\n" if sheet.endswith("\r\n") else "\n",
    ).writerows([header, *rows])
    return out.getvalue()


def mark_in(folder):
    text = "".join(path.read_text() for path in sorted(folder.rglob("*.ipynb")))
    marks = re.findall(r'mark = ([^"]+)', text)
    if len(marks) != 1:
        return marks or None
    return marks[0] if marks[0] in (FLAGGED, UNMARKED) else float(marks[0])
