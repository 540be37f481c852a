"""Work counts as the student's wherever they typed it, and however little of it is new text."""

import json
from dataclasses import replace

import pytest

from bayes_ex.grading.answer_digest import answer_digest
from bayes_ex.notebooks.discovery import Snapshot, identify
from bayes_ex.notebooks.repair import align
from bayes_ex.notebooks.template import Template
from tests.grading.test_differences import MODEL, RIGHT, TEST, graded
from tests.repair.course import answer, check, manual, new, prose, source_cell, submission

CHOICES = "The estimate is\n- biased\n- unbiased\n"
TEMPLATE = Template(
    "lab",
    (
        source_cell("code", "import math\nsize = 3", "open"),
        prose("Write the function `double`, which gives twice the number that it is handed."),
        answer("a", MODEL),
        check("t", TEST),
        prose("Print as many stars as `size` says."),
        manual("stars", "code", "print('*' * size)"),
        source_cell("markdown", "Why does doubling never give an odd number?", "question"),
        prose("One sentence will do."),
        manual("why", "markdown", "Two divides it."),
        prose("Delete what does not apply."),
        replace(manual("pick", "markdown", CHOICES), released=CHOICES + "YOUR ANSWER HERE"),
    ),
)
QUESTIONS = {question.grade_id: question for question in TEMPLATE.questions}
PICTURE = "![image.png](attachment:image.png)"


def edited(**sources):
    """The release, with new text in the cells of these ids."""
    notebook = submission(TEMPLATE, blank=True)
    for cell in notebook["cells"]:
        cell["source"] = sources.get(cell["id"], cell["source"])
    return notebook


def with_pictures(first, second, is_copy=False):
    """A written answer of two cells, whose pictures have the name that Jupyter gives to all."""
    notebook = edited()
    cell = notebook["cells"][8] | {"source": PICTURE} if is_copy else new(PICTURE, "markdown")
    notebook["cells"][9 - is_copy : 9] = [
        cell | {"attachments": {"image.png": {"image/png": data}}} for data in (first, second)
    ]
    return notebook


def digest_of(notebook, question):
    return answer_digest(align(TEMPLATE, notebook), QUESTIONS[question])


def with_size(size):
    return edited(open=f"import math\nsize = {size}", stars="print('*' * size)")


def test_an_answer_in_an_unlocked_cell_is_not_overwritten_by_its_stub():
    found = graded(TEMPLATE, edited(open=f"import math\nsize = 3\n{RIGHT}"))
    assert (found.results[0].score, RIGHT in found.results[0].answer) == (1, True)


def test_a_value_that_an_unlocked_cell_came_with_is_no_answer():
    template = replace(TEMPLATE, cells=(*TEMPLATE.cells, source_cell("code", RIGHT, "given")))
    notebook = submission(template, blank=True)
    notebook["cells"][-1]["source"] += "\nprint(double(4))"
    assert graded(template, notebook).results[0].score == 0


def test_a_person_s_mark_rests_on_the_changes_to_an_unlocked_cell():
    assert len({digest_of(with_size(size), "stars") for size in (3, 4, 5)}) == 3


def test_writing_in_an_unlocked_cell_goes_to_a_person():
    typed = "Because every double is a multiple of two, and no odd number is."
    aligned = align(TEMPLATE, edited(question=f"{TEMPLATE.cells[6].source} {typed}"))
    assert typed in aligned.text_of("why")


@pytest.mark.parametrize(
    ("text", "is_answered"),
    [
        ("The estimate is\n- unbiased", True),
        ("The estimate is\n- unbiased\n- biased\nYOUR ANSWER HERE", True),
        (CHOICES, False),
        ("", False),
    ],
)
def test_deleting_or_sorting_the_given_lines_is_an_answer(text, is_answered):
    assert ("pick" not in align(TEMPLATE, edited(pick=text)).untouched) == is_answered


@pytest.mark.parametrize("is_copy", [False, True])
def test_two_pictures_of_one_name_are_both_in_the_answer(is_copy):
    aligned = align(TEMPLATE, with_pictures("AAAA", "BBBB", is_copy))
    shown = [aligned.cells[index].attachments.get("image.png") for index in aligned.answers["why"]]
    assert shown[-2:] == [{"image/png": "AAAA"}, {"image/png": "BBBB"}]


def test_a_person_s_mark_rests_on_each_picture_of_one_name():
    pairs = ("AAAA", "BBBB"), ("CCCC", "BBBB"), ("AAAA", "CCCC")
    assert len({digest_of(with_pictures(*pair), "why") for pair in pairs}) == 3


@pytest.mark.parametrize(
    "notebooks",
    [(with_size(4), with_size(5)), (with_pictures("AAAA", "BBBB"), with_pictures("AAAA", "CCCC"))],
)
def test_two_notebooks_that_differ_in_any_work_are_flagged(notebooks):
    files = {f"lab{n}.ipynb": json.dumps(each).encode() for n, each in enumerate(notebooks)}
    (flag,) = identify(Snapshot(files), [TEMPLATE]).notebooks["lab"].flags
    assert "other work" in flag.reason
