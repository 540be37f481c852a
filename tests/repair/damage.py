"""What happens to notebooks by accident. Each operation changes a list of cells in place."""

import ast
import copy
import random


def text(cell):
    return "".join(cell["source"])


def set_type(cell, cell_type):
    cell["cell_type"] = cell_type
    if cell_type == "code":
        cell.update(outputs=[], execution_count=None)
        cell.pop("attachments", None)
    else:
        cell.pop("outputs", None)
        cell.pop("execution_count", None)


def _is_locked_code(cell):
    return (
        cell["cell_type"] == "code"
        and cell["metadata"].get("nbgrader", {}).get("locked")
        and not cell["metadata"]["nbgrader"].get("task")
    )


def _twin(cell, rng):
    """Jupyter gives a copy the same metadata and a new id."""
    twin = copy.deepcopy(cell)
    if "id" in twin:
        twin["id"] = f"{rng.getrandbits(32):08x}"
    return twin


def duplicate(cells, rng):
    at = rng.randrange(len(cells))
    cells.insert(at + 1, _twin(cells[at], rng))


def move(cells, rng):
    cell = cells.pop(rng.randrange(len(cells)))
    cells.insert(rng.randint(0, len(cells)), cell)


def move_block(cells, rng):
    start = rng.randrange(len(cells))
    block = cells[start : start + rng.randint(2, 4)]
    del cells[start : start + len(block)]
    at = rng.randint(0, len(cells))
    cells[at:at] = block


def shuffle(cells, rng):
    rng.shuffle(cells)


def _statement_starts(cell):
    if cell["cell_type"] != "code":
        return list(range(1, text(cell).count("\n") + 1))
    try:
        body = ast.parse(text(cell)).body
    except SyntaxError:
        return []
    return [
        min(n.lineno for n in [node, *getattr(node, "decorator_list", [])]) - 1 for node in body[1:]
    ]


def _split(cells, rng, rows_of):
    places = [(at, rows) for at, cell in enumerate(cells) if (rows := rows_of(cell))]
    if not places:
        return
    at, rows = rng.choice(places)
    lines, row = text(cells[at]).split("\n"), rng.choice(rows)
    halves = [cells[at], _twin(cells[at], rng)]
    if rng.random() < 0.5:  # editors differ in which half keeps the metadata, if not both
        halves[1]["metadata"] = {}
    rng.shuffle(halves)
    halves[0]["source"], halves[1]["source"] = "\n".join(lines[:row]), "\n".join(lines[row:])
    cells[at : at + 1] = halves


def split(cells, rng):
    """Between two statements, or two lines of text."""
    _split(cells, rng, _statement_starts)


def split_anywhere(cells, rng):
    """Also in the middle of a function."""
    _split(cells, rng, lambda cell: list(range(1, text(cell).count("\n") + 1)))


def merge(cells, rng):
    """Either cell's type and metadata may survive."""
    if len(cells) > 1:
        at = rng.randrange(len(cells) - 1)
        upper, lower = cells[at : at + 2]
        source = f"{text(upper)}\n\n{text(lower)}"
        cells[at : at + 2] = [{**rng.choice([upper, lower]), "source": source}]


def retype(cells, rng):
    cell = rng.choice(cells)
    was = cell["cell_type"]
    set_type(cell, rng.choice([kind for kind in ("code", "markdown", "raw") if kind != was]))
    if was == "code" and cell["cell_type"] == "markdown" and rng.random() < 0.3:
        cell["source"] = f"```python\n{text(cell)}\n```"


def strip_metadata(cells, rng):
    for cell in cells:
        cell["metadata"] = {}


def strip_ids(cells, rng):
    for cell in cells:
        if "id" in cell:
            cell["id"] = f"{rng.getrandbits(32):08x}"


def strip_one(cells, rng):
    """As when its text is pasted into a new cell and the old one is deleted."""
    cell = [rng.choice(cells)]
    strip_metadata(cell, rng)
    strip_ids(cell, rng)


def delete_locked(cells, rng):
    """A check or a set-up cell, unless the student's work has been merged into it."""
    locked = [cell for cell in cells if _is_locked_code(cell) and cell.get("_text") == text(cell)]
    if locked:
        gone = rng.choice(locked)
        cells[:] = [cell for cell in cells if cell is not gone]


def add_scratch(cells, rng):
    source = rng.choice(["1 + 1", "print('so far so good')", "# to do", "", "scratch = [1, 2]"])
    cell = {"id": f"{rng.getrandbits(32):08x}", "metadata": {}, "source": source}
    set_type(cell, "code")
    cells.insert(rng.randint(0, len(cells)), cell)


OPERATIONS = (
    duplicate,
    move,
    move_block,
    split,
    split_anywhere,
    merge,
    retype,
    strip_metadata,
    strip_ids,
    strip_one,
    delete_locked,
    add_scratch,
)


def damage(notebook, seed, steps=4, operations=OPERATIONS):
    """A damaged copy of the notebook, and the names of what was done to it."""
    rng = random.Random(seed)
    notebook = copy.deepcopy(notebook)
    for cell in notebook["cells"]:
        cell["_text"] = text(cell)
    chosen = rng.choices(operations, k=steps)
    for operation in chosen:
        operation(notebook["cells"], rng)
    for cell in notebook["cells"]:
        cell.pop("_text", None)
    return notebook, [operation.__name__ for operation in chosen]


def rename(name, seed):
    """A name, without `.ipynb`, as a browser, an LMS or a student may leave it."""
    patterns = ["{} (1).ipynb", "{}.ipynb.json", "{}.ipynb.txt", "Untitled.ipynb", "work/{}.ipynb"]
    return random.Random(seed).choice([*patterns, "Copy of {}.IPYNB", "{}"]).format(name)
