"""An outline indexes the template once for a whole class. Numbers are positions of its cells."""

from collections import Counter, defaultdict

from ..python_code import analyse
from ..template import Template, once_per_template
from .cells import Lines, SubmittedCell, is_students_text, lines_of


class Outline:
    def __init__(self, template: Template) -> None:
        self.cells = cells = template.cells
        self.by_grade_id = {cell.grade_id: at for at, cell in enumerate(cells) if cell.grade_id}
        self.by_id = {cell.id: at for at, cell in enumerate(cells) if cell.id}
        self.released = [lines_of(cell.released) for cell in cells]
        self.known = [
            {*lines, *(() if cell.is_answer else lines_of(cell.source))}
            for cell, lines in zip(cells, self.released, strict=True)
        ]
        self.answers = [at for at, cell in enumerate(cells) if cell.is_answer]
        self.code_answers = [at for at in self.answers if cells[at].cell_type == "code"]
        self.given = [at for at, cell in enumerate(cells) if not cell.is_answer]
        self.asked = [at for at in range(len(cells)) if self._asks(at)]
        self.all_lines = set().union(*self.known)
        code = (lines for at, lines in enumerate(self.known) if cells[at].cell_type == "code")
        self.prose = set().union(*(self.known[at] for at in self.given)).difference(*code)
        self._index_texts()
        self._link_checks()
        owners = Counter(name for names in self.names.values() for name in names)
        self.answer_names = set(owners)
        self.shared = {name for name, count in owners.items() if count > 1}
        self.reach = {at: self._reach(at) for at in self.asked}

    def _index_texts(self) -> None:
        self.by_text: dict[Lines, list[int]] = defaultdict(list)
        for at in self.given:
            for text in {self.released[at], lines_of(self.cells[at].source)} - {()}:
                self.by_text[text].append(at)
        self.by_first_line: dict[str, list[Lines]] = defaultdict(list)
        for text in sorted(self.by_text, key=len, reverse=True):
            self.by_first_line[text[0]].append(text)

    def _link_checks(self) -> None:
        """Find the names that each answer is to define, and the answers that each check tests."""
        self.names: dict[int, set[str]] = {at: set() for at in self.code_answers}
        self.tests: dict[int, list[int]] = {}
        definer: dict[str, int] = {}
        since_check: list[int] = []
        for at, cell in enumerate(self.cells):
            if at in self.names:
                definer |= dict.fromkeys(self._to_define(at), at)
                since_check.append(at)
            elif cell.is_check:
                self._link(at, definer, since_check)
                since_check = []
        for at, names in self.names.items():
            if not names:
                names |= analyse(self.cells[at].released).placeholders

    def _to_define(self, at: int) -> frozenset[str]:
        model, stub = analyse(self.cells[at].source), analyse(self.cells[at].released)
        return (model.assigns - stub.assigns) or model.assigns

    def _link(self, at: int, definer: dict[str, int], since_check: list[int]) -> None:
        cell = self.cells[at]
        if cell.keyed in self.by_grade_id and self.by_grade_id[cell.keyed] in self.names:
            used = {cell.keyed: self.by_grade_id[cell.keyed]}
        else:
            read = {cell.keyed} if cell.keyed else analyse(cell.source).reads
            used = {name: definer[name] for name in read if name in definer}
        for name, answer in used.items():
            self.names[answer].add(name)
        nameless = [a for a in since_check if not self.names[a] and not self.cells[a].is_manual]
        tested = {*used.values(), *(() if cell.keyed and used else nameless)}
        self.tests[at] = sorted(tested) or [a for a in self.code_answers if a < at][-1:]

    def _reach(self, at: int) -> int:
        """Return the last template cell below which a new cell still belongs to this question."""
        later = (i for i in range(at + 1, len(self.cells)) if self._asks(i))
        end = next(later, len(self.cells))
        if self.cells[at].is_manual:
            return max(at, end - 2 if self.prompt(end) is not None else end - 1)
        checks = [check for check, answers in self.tests.items() if at in answers]
        return max([at, *checks[:1], *(check for check in checks if check < end)])

    def _asks(self, at: int) -> bool:
        return self.cells[at].is_answer or self.cells[at].is_manual

    def prompt(self, at: int) -> int | None:
        """Return the paragraph just above an answer cell."""
        if not 0 < at < len(self.cells) or not self.cells[at].is_answer or self._asks(at - 1):
            return None
        return at - 1 if self.cells[at - 1].cell_type == "markdown" else None

    def claim(self, cell: SubmittedCell) -> int | None:
        """Return the template cell that its nbgrader id, or else its nbformat id, points to."""
        return self.by_grade_id.get(cell.grade_id) if cell.grade_id else self.by_id.get(cell.id)

    def is_students(self, cell: SubmittedCell) -> bool:
        return cell.origin is None or is_students_text(cell.source, self.cells[cell.origin])

    def is_edited(self, cell: SubmittedCell) -> bool:
        """Tell whether it is an unlocked cell of the instructor's that the student has changed."""
        is_supplied = cell.origin is not None and not self.cells[cell.origin].is_answer
        return is_supplied and self.is_students(cell)

    def is_trimmed(self, cell: SubmittedCell, at: int) -> bool:
        """Tell whether some of the lines that an answer cell came with were deleted or moved."""
        given = [line for line in self.released[at] if line in lines_of(self.cells[at].source)]
        return [line for line in cell.lines if line in given] not in ([], given)

    def has_work(self, cell: SubmittedCell, at: int | None = None) -> bool:
        """Tell whether it has a line that the release lacks: in that template cell, or anywhere."""
        return not (self.all_lines if at is None else self.known[at]).issuperset(cell.lines)

    def label(self, at: int | None) -> str:
        if at is None:
            return "a cell of the student's own"
        cell = self.cells[at]
        if cell.is_answer:
            return f"the answer `{cell.grade_id}`"
        if cell.is_check:
            return f"the check of `{cell.keyed}`" if cell.keyed else f"the test `{cell.grade_id}`"
        if cell.grade_id:
            return f"the cell `{cell.grade_id}`"
        return "supplied code" if cell.cell_type == "code" else "the assignment's text"


@once_per_template
def outline_of(template: Template) -> Outline:
    return Outline(template)
