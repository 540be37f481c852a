"""The answers to compare are read here: from a gradebook where it has them, or from notebooks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..course import CONFIG, Course
from ..errors import UserError
from ..gradebook import Gradebook
from ..gradebook.assignments import question_ids
from ..gradebook.graded_answers import graded_answers
from ..notebooks.assembly import filled_in, model_answers
from ..notebooks.discovery import Snapshot, identify, snapshot
from ..notebooks.repair import align
from ..notebooks.template import Template
from ..results import Result, Status
from .fingerprints import Fingerprints
from .works import SOLUTION, ComparedAnswer, Handout, Work

PARTICULAR = re.compile(r"[1-9]\.?\d\.?[1-9]")  # a result such as 0, None or "b" is soon guessed
Answers = dict[str, ComparedAnswer]


class WorkReader:
    """This reads anyone's answers to the questions of one assignment."""

    def __init__(self, assignment: str, templates: Sequence[Template]) -> None:
        self.assignment, self.templates = assignment, templates

    def key(self, notebook: str, question: str) -> str:
        """Name a question. A lone notebook may have had another name in an earlier term."""
        return f"{notebook}/{question}" if self.templates[1:] else question

    def handout(self, course: Course) -> Handout:
        is_code, supplied, model = {}, set[int](), Answers()
        for template in self.templates:
            model |= self._answers_in(template, filled_in(template, model_answers(template)))
            for cell in template.questions:
                is_code[self.key(template.name, cell.grade_id)] = cell.cell_type == "code"
            for cell in template.cells:
                found = Fingerprints(cell.released, cell.cell_type == "code")
                supplied |= found.substance.keys() | found.surface.keys()
        model |= self._answers_among(snapshot(course.folder("solution", self.assignment)))
        return Handout(is_code, Work(SOLUTION, model, is_current=False), supplied)

    def graded(self, book: Gradebook) -> dict[str, Answers]:
        """Read each student's answers as they were graded."""
        results: dict[tuple[str, str], list[Result]] = {}
        cells = question_ids(book, self.assignment).values()
        for answer in graded_answers(book, "cell_id", cells).values():
            results.setdefault((answer.student, answer.notebook.stem), []).append(answer.result)
        order = {c.grade_id: at for t in self.templates for at, c in enumerate(t.questions)}
        found: dict[str, Answers] = {}
        for (student, notebook), own in sorted(results.items()):
            own.sort(key=lambda result: order.get(result.question, 0))
            found.setdefault(student, {}).update(self._answers(notebook, own))
        return found

    def submitted(self, course: Course, students: Iterable[str]) -> dict[str, Answers]:
        folders = {who: course.folder("submitted", self.assignment, who) for who in students}
        return {who: self._answers_among(snapshot(folder)) for who, folder in folders.items()}

    def earlier(self, folder: Path) -> list[Work]:
        """Read an earlier term's course, or every notebook below a folder, and change nothing."""
        if not folder.is_dir():
            raise UserError(f"There is no folder {folder}. Correct c.BayesEx.earlier_terms.")
        is_course = (folder / CONFIG).is_file() and (folder / "source").is_dir()
        found = self._term(Course.open(folder)) if is_course else dict(self._loose(folder))
        term = folder.resolve().name
        return [Work(f"{term}/{who}", own, False) for who, own in found.items() if own]

    def _term(self, course: Course) -> dict[str, Answers]:
        graded = {}
        if course.gradebook.exists():
            with Gradebook(course, read_only=True) as book:
                graded = self.graded(book)
        ungraded = (who for who in course.submitters(self.assignment) if who not in graded)
        return graded | self.submitted(course, ungraded)

    def _loose(self, folder: Path) -> Iterator[tuple[str, Answers]]:
        for path in sorted(folder.rglob("*.ipynb")):
            name = path.relative_to(folder)
            if path.is_file() and not any(part.startswith(".") for part in name.parts):
                files = Snapshot({path.name: path.read_bytes()})
                yield name.with_suffix("").as_posix(), self._answers_among(files)

    def _answers_among(self, files: Snapshot) -> Answers:
        found, answers = identify(files, self.templates).notebooks, Answers()
        for template in self.templates:
            if notebook := found[template.name].notebook:
                answers |= self._answers_in(template, notebook)
        return answers

    def _answers_in(self, template: Template, notebook: dict) -> Answers:
        aligned = align(template, notebook)
        results = [
            Result(name, Status.UNDECIDED, None, aligned.text_of(name), cells)
            for name, cells in aligned.answers.items()
            if name not in aligned.untouched
        ]
        return self._answers(template.name, results)

    def _answers(self, notebook: str, results: list[Result]) -> Answers:
        """An answer that has several tests is taken once, with the first."""
        answers, seen = {}, set[int]()
        for result in results:
            if result.status != Status.UNANSWERED and not seen.issuperset(result.cells):
                answers[self.key(notebook, result.question)] = _compared(result)
                seen.update(result.cells)
        return answers


def _compared(result: Result) -> ComparedAnswer:
    is_wrong = result.status in (Status.WRONG, Status.PARTIAL) and not result.mistake
    if is_wrong and PARTICULAR.search(result.got):
        return ComparedAnswer(result.answer, result.signature, result.got)
    return ComparedAnswer(result.answer)
