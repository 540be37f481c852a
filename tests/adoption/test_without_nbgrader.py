"""We release notebooks and make gradebooks as nbgrader does, without importing it."""

import contextlib
import importlib.util
import json
import re
import runpy
import sqlite3
import subprocess
import sys
from pathlib import Path

import nbformat
import nbgrader.api
import nbgrader.dbutil
import nbgrader.preprocessors
import pytest

from bayes_ex.course import Course
from bayes_ex.errors import UserError
from bayes_ex.gradebook import Gradebook
from bayes_ex.notebooks import nbgrader_steps, release
from bayes_ex.notebooks.assignment import source_fingerprint
from benchmarks import ordinary


@pytest.fixture
def plain(tmp_path):
    ordinary.write_source(tmp_path)
    return Course.open(tmp_path)


def tables(db):
    rows = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
    return {name: re.sub(r"\s", "", sql) for name, sql in rows if name != "alembic_version"}


def test_a_new_gradebook_has_nbgraders_tables_and_version(plain):
    with contextlib.closing(sqlite3.connect(":memory:")) as db, Gradebook(plain) as book:
        engine = nbgrader.api.create_engine("sqlite://", creator=lambda: db)
        nbgrader.api.Base.metadata.create_all(engine)
        assert len(tables(db)) > 10
        assert tables(db).items() <= tables(book.db).items()
        version = book.one("SELECT version_num FROM alembic_version")
    scripts = "".join(
        p.read_text() for p in Path(nbgrader.dbutil.ALEMBIC_DIR).glob("versions/*.py")
    )
    found = re.findall(rf"^(\w*revision) = .{version}", scripts, re.MULTILINE)
    assert found == ["revision"]  # no migration follows it


def test_the_private_steps_release_as_the_imported_ones_do(plain, monkeypatch):
    plain.config.ClearSolutions.code_stub = {"python": "..."}
    (path,) = plain.notebooks(ordinary.NAME)
    ours = release.release(plain, path)
    for chain in ("COMPLETE", "CONCEAL"):
        stock = [getattr(nbgrader.preprocessors, s.__name__) for s in getattr(release, chain)]
        monkeypatch.setattr(release, chain, stock)
    assert ours == release.release(plain, path)
    assert ours[1].cells[-1].source == "..."


def test_the_steps_are_imported_if_a_library_has_moved_their_files(monkeypatch):
    find = importlib.util.spec_from_file_location
    monkeypatch.setattr(
        importlib.util,
        "spec_from_file_location",
        lambda name, path: find(name, f"{path}.moved.py" if "nbconvert" in name else path),
    )
    loaded = runpy.run_path(nbgrader_steps.__file__)["nbgrader"]
    assert loaded.ClearOutput is nbgrader.preprocessors.ClearOutput
    assert nbgrader_steps.nbgrader.ClearOutput is not loaded.ClearOutput


@pytest.mark.filterwarnings("ignore")
def test_a_source_is_read_as_nbformat_reads_it(plain):
    (path,) = plain.notebooks(ordinary.NAME)
    notebook = nbformat.read(path, 4)
    assert nbgrader_steps.read_notebook(path.read_text()) == notebook
    old = nbgrader_steps.read_notebook(nbformat.writes(nbformat.read(path, 4), 3))
    assert [cell.source for cell in old.cells] == [cell.source for cell in notebook.cells]
    notebook.cells[1].id = notebook.cells[0].id
    del notebook.cells[2]["id"]
    repaired = nbgrader_steps.read_notebook(json.dumps(notebook))
    assert len({cell.id for cell in repaired.cells}) == len(notebook.cells)


def test_faulty_metadata_is_refused_with_its_cell(plain):
    (path,) = plain.notebooks(ordinary.NAME)
    notebook = nbformat.read(path, 4)
    marks = next(c.metadata.nbgrader for c in notebook.cells if "nbgrader" in c.metadata)
    marks.points = -1
    nbformat.write(notebook, path)
    with pytest.raises(UserError, match=f"in the cell `{marks.grade_id}`, points must be"):
        release.release(plain, path)


def test_registering_an_assignment_imports_nothing_heavy(plain):
    code = """if True:
        import sys
        from bayes_ex.cli.open_course import open_course
        from bayes_ex.workflow.batch import prepare
        with open_course("ordinary") as (book, name):
            assert prepare(book, name).templates
        print(*sys.modules)"""
    ran = subprocess.run([sys.executable, "-c", code], cwd=plain.root, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    heavy = {"nbgrader", "nbconvert", "alembic", "sqlalchemy", "setuptools", "jupyter_client"}
    heavy |= {"nbformat", "jsonschema", "yaml", "tornado"}
    assert not heavy & set(ran.stdout.decode().split())


@pytest.mark.parametrize(
    "section",
    [
        "NbGraderPreprocessor",
        "Exporter.ClearSolutions",
        "NotebookExporter.ClearSolutions",
        "GenerateAssignment.NotebookExporter.ClearSolutions",
    ],
)
def test_a_step_is_configured_wherever_nbgrader_looks(plain, section):
    before = source_fingerprint(plain, ordinary.NAME)
    with (plain.root / "nbgrader_config.py").open("a") as config:
        config.write(f"\nc.{section}.code_stub = {{'python': '...'}}\n")
    course = Course.open(plain.root)
    (path,) = course.notebooks(ordinary.NAME)
    assert release.release(course, path)[1].cells[-1].source == "..."
    assert source_fingerprint(course, ordinary.NAME) != before
