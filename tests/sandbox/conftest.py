from contextlib import contextmanager
from textwrap import dedent
from unittest.mock import patch

import pytest

from bayes_ex.limits import Limits
from bayes_ex.sandbox import Cell, Job, Sandbox, Setup, server_process

# Starts a server without the rehearsal, which is half the cost of starting one.
COLD_START = server_process.START.replace(
    "main(*",
    "import bayes_ex.sandbox.fork_server as server\n"
    "def kept_fonts(cache, kept=server.kept_fonts):\n"
    "    from bayes_ex.sandbox.child import step_runner\n"
    "    step_runner.REHEARSAL = ()\n"
    "    return kept(cache)\n"
    "server.kept_fonts = kept_fonts\n"
    "main(*",
)
WARM_UP = """
import pathlib, pytest, bayes_kit
warm_name = 1
(pathlib.Path.home() / "cache").write_text("warm")
"""


@pytest.fixture(scope="session")
def hidden_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "secret").write_text("the answer")
    return folder


@pytest.fixture(scope="session")
def sandbox(hidden_folder):
    library = {"bayes_kit/__init__.py": b"ORIGIN = 'ours'"}
    with Sandbox(Setup(library, WARM_UP, [str(hidden_folder)])) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def cold_sandbox():
    @contextmanager
    def make(setup):
        with patch.object(server_process, "START", COLD_START), Sandbox(setup) as sandbox:
            yield sandbox

    return make


@pytest.fixture
def run(sandbox):
    """Run steps, given as strings for plain cells, under the given limits."""

    def run(*steps, files=None, seed=0, **limits):
        steps = [Cell(dedent(step)) if isinstance(step, str) else step for step in steps]
        return sandbox.run(Job(steps, files or {}, seed, Limits(**limits)))

    return run
