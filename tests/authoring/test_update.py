"""`update` brings in the package's changes, and never loses an edit."""

import json
import re
import shutil

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayes_ex.authoring.bundled_course import (
    BASE,
    BUNDLED,
    IGNORED,
    bundled_assignments,
    bundled_files,
    read_base,
    write_base,
)
from bayes_ex.authoring.three_way_merge import Merge
from bayes_ex.course import Course
from bayes_ex.notebooks.assignment import Assignment, fingerprint, used_modules
from bayes_ex.notebooks.data_recipes import data_file
from tests.helpers import PS1, bayes_ex, contents, edit, template_of

KEY = f"keys/{PS1}.py"
LINES = "a\nb\nc\nd\ne"


def notebook(**cells):
    made = [nbformat.v4.new_code_cell(source, id=name) for name, source in cells.items()]
    return nbformat.writes(nbformat.v4.new_notebook(cells=made)).encode()


def merged(base, own, new):
    merge = Merge()
    result = nbformat.reads(merge.file("a.ipynb", base, own, new).decode(), 4)
    nbformat.validate(result)
    return [(cell.id, cell.source) for cell in result.cells], merge.clashes


@pytest.mark.parametrize(
    ("own", "new", "expected", "clash"),
    [
        (
            {"x": "A\nb\nc\nd\ne", "y": "1"},
            {"x": "a\nb\nc\nd\nE", "y": "2"},
            {"x": "A\nb\nc\nd\nE", "y": "2"},
            "",
        ),
        (
            {"x": "A\nb\nc\nd\ne", "y": "1"},
            {"x": "Z\nb\nc\nd\nE", "y": "1"},
            {"x": "A\nb\nc\nd\nE", "y": "1"},
            "=======\nZ",
        ),
        (
            {"x": LINES, "mine": "m", "y": "1"},
            {"ours": "o", "x": LINES},
            {"ours": "o", "x": LINES, "mine": "m"},
            "",
        ),
        ({"x": LINES, "y": "9"}, {"x": "a"}, {"x": "a", "y": "9"}, "the update deletes it"),
        ({"x": LINES}, {"x": LINES, "y": "2"}, {"x": LINES}, "you deleted it"),
        ({"y": "1", "x": LINES}, {"x": LINES, "y": "2"}, {"y": "2", "x": LINES}, ""),
        ({"p": LINES, "q": "1"}, {"x": LINES, "y": "2"}, {"p": LINES, "q": "2"}, ""),
    ],
)
def test_notebooks_merge_by_cell(own, new, expected, clash):
    cells, clashes = merged(notebook(x=LINES, y="1"), notebook(**own), notebook(**new))
    assert cells == list(expected.items())
    assert len(clashes) == bool(clash)
    assert clash in "".join(clashes)


SIDE = st.dictionaries(st.sampled_from("pqrs"), st.sampled_from(["1", "2", "3"]))


@settings(max_examples=40)
@given(SIDE, SIDE, SIDE)
def test_every_edit_stays_and_every_fix_arrives_or_is_named(base, own, new):
    sides = [{key: key + text for key, text in side.items()} for side in (base, own, new)]
    base, own, new = sides
    cells, clashes = merged(*(notebook(**side) for side in sides))
    for key in "pqrs":
        is_edited = own.get(key) != base.get(key)
        assert dict(cells).get(key) == (own if is_edited else new).get(key)
        is_missed = is_edited and new.get(key) not in (base.get(key), own.get(key))
        assert any(f"cell {key}" in clash for clash in clashes) == is_missed


def test_running_a_notebook_is_no_edit_and_what_cannot_be_merged_stays():
    base = notebook(x="1", y="1")
    ran = json.loads(base)
    for cell in ran["cells"]:
        cell["execution_count"] = 1
    assert merged(base, json.dumps(ran).encode(), notebook(x="2")) == ([("x", "2")], [])
    for name, own in (("a.ipynb", b"{broken"), ("a.png", b"\xff\x00"), ("a.bin", b"\x00\n1")):
        merge = Merge()
        assert merge.file(name, base, own, notebook(x="2")) == own
        assert merge.clashes
    assert (
        Merge().file("a.py", b"a\nb\nc\n", b"A\r\nb\r\nc\r\n", b"a\nb\nC\n") == b"A\r\nb\r\nC\r\n"
    )


def test_a_course_from_init_gets_a_fix_and_the_new_assignments(course):
    base, key = read_base(course), course.root / KEY
    current = key.read_text()
    write_base(course.root, base | {KEY: b"# a fault\n" + base[KEY]})
    key.write_text(f"# a fault\n{current}# mine\n")
    before = contents(course)
    assert f"{KEY}: merged with your edits" in bayes_ex(course, "update", "--preview")
    assert contents(course) == before
    bayes_ex(course, "update")  # a key is not handed out, so there is nothing to ask
    assert key.read_text() == f"{current}# mine\n"
    assert Course.open(course.root).assignments == bundled_assignments()
    (backup,) = course.private.glob(f"backups/*/{KEY}")
    assert backup.read_bytes() == before[key]
    assert "up to date" in bayes_ex(course, "update")


def test_a_course_from_the_first_release_is_updated(format_1):
    root, gone = format_1.root, "ps2_marbles"
    shutil.rmtree(format_1.folder("source", gone))
    edit(
        root / f"source/{PS1}/{PS1}.ipynb",
        '"cells": [',
        '"cells": [{"cell_type": "markdown", "id": "mine", "metadata": {}, "source": "Welcome"},',
    )
    posted = "ps3_updating"

    def rested_on():
        course = Course.open(root)
        names = (PS1, posted)
        return [(fingerprint(course, n), Assignment.load(course, n, templates[n])) for n in names]

    templates = {name: (template_of(format_1, name),) for name in (PS1, posted)}
    before, files = rested_on(), contents(format_1)
    assert f"students get of {posted}, " in bayes_ex(format_1, "update", fails=True)
    assert {path: data for path, data in contents(format_1).items() if path in files} == files
    for _ in range(2):
        said = bayes_ex(format_1, "update", "--handed-out", posted)
        assert f"students have them: {PS1}, {posted}." in said
        assert rested_on() == before
    assert (root / "keys/ps4_grid.py").read_bytes() == (BUNDLED / "keys/ps4_grid.py").read_bytes()
    assert not format_1.folder("release", "ps4_grid").exists()
    assert format_1.folder("release", PS1).exists()
    assert (root / ".gitignore").read_text() == IGNORED
    said = bayes_ex(format_1, "update", PS1, "--handed-out", "None")
    assert not list(root.glob("lessons/*/"))
    assert f"grade {PS1} --preview" in said
    assert "Your version stays" not in said
    kept = [name for name in bundled_assignments() if name != gone]
    assert set(Course.open(root).assignments) == {*kept, "lab"}
    for path, content in bundled_files(kept).items():
        if not path.endswith(f"{PS1}.ipynb"):
            assert (root / path).read_bytes() == content
    assert "up to date" in bayes_ex(format_1, "update")
    bayes_ex(format_1, "build", PS1)
    assert "Welcome" in (format_1.folder("release", PS1) / f"{PS1}.ipynb").read_text()


def test_a_released_assignment_keeps_its_key_and_data_while_the_others_move_on(course):
    bayes_ex(course, "update")
    root, base, held = course.root, read_base(course), "ps9_normal_poisson"
    keys = [KEY, f"keys/{held}.py"]
    recipes = [f"lessons/{name}.toml" for name in ("doctor_visits", "households", "voters")]
    old = {path: b"# a fault\n" + base[path] for path in keys}
    old |= {path: b"every = 7\n" + re.sub(rb"(?m)^every.*", b"", base[path]) for path in recipes}
    write_base(root, base | old)
    visits, households, voters = tables = [path.replace(".toml", ".csv") for path in recipes]
    old |= {path: data_file(old, path) for path in tables} | {voters: b"age\n1\n"}
    for path, content in old.items():
        (root / path).write_bytes(content)
    released = root / "exchange" / course.course_id / "outbound" / held
    released.mkdir(parents=True)

    def unchanged():
        return {path for path in old if (root / path).read_bytes() == old[path]}

    used = used_modules(course, held)
    assert used[visits] == old[visits]
    said = bayes_ex(course, "update", "--handed-out", "none")
    assert f"students have them: {held}." in said
    assert f"{voters}: its recipe changes" in said
    assert unchanged() == {keys[1], recipes[0], visits, voters}
    assert used_modules(course, held) == used
    released.rmdir()
    bayes_ex(course, "update", "--handed-out", "none")
    assert used_modules(course, held)[visits] == data_file(base, visits)
    assert unchanged() == {voters}
    for path in (visits, households):
        assert (root / path).read_bytes() == data_file(base, path)


def test_a_course_on_another_subject_gets_no_assignment(new_course):
    course = new_course("")
    assert "up to date" in bayes_ex(course, "update")
    (course.root / BASE).unlink()
    assert "nothing to update" in bayes_ex(course, "update", fails=True)
