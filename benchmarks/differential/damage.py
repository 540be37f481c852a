"""Accidents that befall a notebook. Each takes it and the id of one of its answer cells."""

import copy


def _place(notebook, cell_id):
    return next(i for i, cell in enumerate(notebook["cells"]) if cell["id"] == cell_id)


def _cell(notebook, cell_id):
    return notebook["cells"][_place(notebook, cell_id)]


def saved_by_colab(notebook, _):
    notebook["nbformat_minor"] = 0
    notebook["metadata"] |= {"colab": {"provenance": []}}
    for cell in notebook["cells"]:
        cell["metadata"]["id"] = cell.pop("id")[::-1]


def other_kernel(notebook, _):
    notebook["metadata"]["kernelspec"]["name"] = "conda-base-py"


def test_emptied(notebook, answer):
    _cell(notebook, f"test_{answer}")["source"] = "pass"


def setup_edited(notebook, _):
    cell = _cell(notebook, "setup")
    cell["source"] = cell["source"].replace("[3, 5, 8]", "[3, 5]")


def prompt_deleted(notebook, answer):
    del notebook["cells"][_place(notebook, f"ask_{answer}")]


def all_metadata_lost(notebook, _):
    for number, cell in enumerate(notebook["cells"]):
        cell.update(metadata={}, id=f"pasted{number}")


def answer_pasted_anew(notebook, answer):
    _cell(notebook, answer).update(metadata={}, id="pasted")


def test_pasted_anew(notebook, answer):
    answer_pasted_anew(notebook, f"test_{answer}")


def test_deleted(notebook, answer):
    del notebook["cells"][_place(notebook, f"test_{answer}")]


def setup_deleted(notebook, _):
    del notebook["cells"][_place(notebook, "setup")]


def test_duplicated(notebook, answer):
    place = _place(notebook, f"test_{answer}")
    notebook["cells"].insert(place, copy.deepcopy(notebook["cells"][place]) | {"id": "copy"})


def test_above_its_answer(notebook, answer):
    test = notebook["cells"].pop(_place(notebook, f"test_{answer}"))
    notebook["cells"].insert(_place(notebook, answer), test)


def answer_made_markdown(notebook, answer):
    cell = _cell(notebook, answer)
    cell["cell_type"] = "markdown"
    del cell["outputs"], cell["execution_count"]


# Stock nbgrader copes with these itself.
HARMLESS = (saved_by_colab, other_kernel, test_emptied, setup_edited, prompt_deleted)
# docs/nbgrader.md promises to undo these, so the notebook's twin is spared them.
REPAIRED = (
    all_metadata_lost,
    answer_pasted_anew,
    test_pasted_anew,
    test_deleted,
    setup_deleted,
    test_duplicated,
    test_above_its_answer,
    answer_made_markdown,
)
