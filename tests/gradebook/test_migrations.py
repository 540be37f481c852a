"""The gradebook's format changes safely, and commands that only look change nothing."""

import contextlib
import dataclasses
import re
import sqlite3
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader import api

import bayes_ex as package
from bayes_ex.digests import digest, encoded
from bayes_ex.errors import UserError
from bayes_ex.gradebook import Gradebook, migrations, serialisers
from bayes_ex.gradebook.teaching_assistants import holder_of, invite
from bayes_ex.notebooks.template import SourceCell
from bayes_ex.results import Flag, Result
from tests.helpers import bayes_ex, contents


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def test_migrations_are_numbered_without_gaps():
    numbers = list(map(migrations.number, migrations.MIGRATIONS))
    assert numbers == list(range(1, migrations.latest() + 1))


def test_an_upgrade_keeps_a_backup_and_gives_the_schema_of_a_new_gradebook(format_1):
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    grades = sql(format_1.gradebook, "SELECT * FROM grade")
    with Gradebook(format_1) as book:
        assert book.version == migrations.latest()
    backup = format_1.private / "backups" / "gradebook-format-1.db"
    assert sql(backup, "SELECT value FROM bx_meta WHERE name = 'version'") == [("1",)]
    assert sql(backup, "SELECT * FROM grade") == grades
    upgraded = [row for row in sql(format_1.gradebook, schema) if row[0].startswith("bx_")]
    format_1.gradebook.unlink()
    Gradebook(format_1).db.close()
    assert upgraded == [row for row in sql(format_1.gradebook, schema) if row[0].startswith("bx_")]


def test_a_tas_link_is_not_stored_and_works_until_a_new_one_is_made(format_1, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(migrations, "MIGRATIONS", migrations.MIGRATIONS[:7])
        Gradebook(format_1).db.close()
    sql(format_1.gradebook, "INSERT INTO bx_ta VALUES ('A TA', 'old-token')")
    with Gradebook(format_1) as book:
        assert holder_of(book, "old-token") == "A TA"
        assert "old-token" not in "".join(book.db.iterdump())
        new = invite(book, "a ta")
        assert (holder_of(book, "old-token"), holder_of(book, new)) == (None, "A TA")
        assert holder_of(book, book.one("SELECT digest FROM bx_ta")) is None
    assert new.encode() not in format_1.gradebook.read_bytes()


def test_a_migration_that_fails_leaves_nothing_half_done(format_1, tmp_path, monkeypatch):
    Gradebook(format_1).db.close()
    before = format_1.gradebook.read_bytes()
    broken = tmp_path / f"{migrations.latest() + 1:03}_broken.sql"
    broken.write_text("CREATE TABLE bx_new (id);\nDELETE FROM grade;\nSELECT * FROM nowhere;\n")
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, broken])
    with pytest.raises(sqlite3.OperationalError, match="nowhere"):
        Gradebook(format_1)
    assert format_1.gradebook.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "way_out"),
    [
        ("UPDATE bx_meta SET value = 999 WHERE name = 'version'", "Upgrade bayes-ex"),
        ("DROP TABLE base_cell", "older nbgrader.*nbgrader db upgrade"),
        ("ALTER TABLE student RENAME lms_user_id TO other", "nbgrader db upgrade"),
    ],
)
def test_another_format_is_refused_untouched(format_1, damage, way_out):
    sql(format_1.gradebook, damage)
    before = contents(format_1)
    with pytest.raises(UserError, match=way_out):
        Gradebook(format_1)
    assert contents(format_1) == before


def test_the_table_that_nbgraders_own_upgrade_leaves_out_is_added(format_1):
    format_1.gradebook.unlink()
    with contextlib.closing(sqlite3.connect(format_1.gradebook)) as db:
        api.Base.metadata.create_all(api.create_engine("sqlite://", creator=lambda: db))
    sql(format_1.gradebook, "DROP TABLE task_cells")
    with Gradebook(format_1) as book:
        assert book.one("SELECT count(*) FROM task_cells") == 0


def test_a_file_that_is_no_gradebook_is_named(format_1):
    format_1.gradebook.write_text("not a database, whatever its name")
    assert "Restore it from a backup" in bayes_ex(format_1, "status", fails=True)


@pytest.mark.parametrize("gradebook", ["format 1", "stock", "none"])
def test_commands_that_only_look_write_nothing(format_1, gradebook):
    if gradebook != "format 1":
        format_1.gradebook.unlink()
        format_1.private.rename(format_1.root / "elsewhere")
    if gradebook == "stock":
        with contextlib.closing(sqlite3.connect(format_1.gradebook)) as db:
            api.Base.metadata.create_all(api.create_engine("sqlite://", creator=lambda: db))
    before = contents(format_1)
    assert "lab" in bayes_ex(format_1, "status")
    bayes_ex(format_1, "history", "lab", "sim1", fails=gradebook != "format 1")
    preview = ("grade", "lab", "--preview", "--force", "--student", "sim1")
    assert ("0 marks" in bayes_ex(format_1, *preview)) == (gradebook == "format 1")
    assert contents(format_1) == before


def test_only_the_gradebook_package_holds_sql():
    statement = re.compile(r"\b(book|copy|db)\.(run|one|execute\w*|row_id)\(|\bSELECT |\bINSERT ")
    root = Path(package.__file__).parent
    holders = [path for path in root.rglob("*.py") if statement.search(path.read_text("utf-8"))]
    assert {path.relative_to(root).parts[0] for path in holders} == {"gradebook"}


def test_every_field_has_a_stored_key():
    stored = {Flag: serialisers.FLAG, Result: serialisers.RESULT, SourceCell: serialisers.CELL}
    for kind, keys in stored.items():
        assert set(keys) == {field.name for field in dataclasses.fields(kind)}


def nested(inner):
    return st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.binary()


@settings(max_examples=30)
@given(st.recursive(SCALARS | st.text() | st.text("'\"\\"), nested, max_leaves=6))
def test_digests_encode_plain_data_as_the_first_release_did(value):
    assert encoded(value) == ascii(value).encode()


def test_a_digest_refuses_what_has_no_encoding():
    with pytest.raises(TypeError, match="no defined encoding"):
        digest({"unordered"})
