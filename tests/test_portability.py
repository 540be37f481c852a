"""The commands that do not run students' code work where POSIX's extras are missing."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from types import SimpleNamespace

from bayes_ex.lms import download
from tests.helpers import PS1, bayes_ex, program

# Libraries choose their own code for Windows, so only this package is denied these.
WITHOUT_POSIX = """
import builtins, os, signal, sys, types

NAMES = '''O_NOFOLLOW O_NONBLOCK O_DIRECTORY fork getuid geteuid killpg setsid chown fchmod
    sched_getaffinity SIGHUP SIGKILL SIGUSR1 SIGALRM'''.split()
MODULES = {"fcntl", "grp", "pwd", "resource", "termios", "landlockpy", "seccompy", "pyprctl"}
stand_ins = {
    module.__name__: types.SimpleNamespace(
        **{name: value for name, value in vars(module).items() if name not in NAMES}
    )
    for module in (os, signal)
}

def guarded(name, names=None, *rest, real=builtins.__import__, **options):
    if str((names or {}).get("__name__")).startswith("bayes_ex"):
        if name in MODULES:
            raise ImportError(name)
        if name in stand_ins:
            return stand_ins[name]
    return real(name, names, *rest, **options)

builtins.__import__ = guarded
sys.stdout.reconfigure(encoding="cp1252")
from bayes_ex.cli import main

import jupyter_server.serverapp as app
app.ServerApp.start_ioloop = lambda self: print("serving")
for command in sys.argv[1:]:
    main(command.split(), standalone_mode=False)
assert not {"bayes_ex.sandbox", "bayes_ex.grading"} & set(sys.modules)
"""


def test_all_but_grading_needs_no_sandbox_and_nothing_of_posix(graded):
    work = next(graded.root.glob(f"submitted/*/{PS1}/*.ipynb"))
    with zipfile.ZipFile(graded.root / "download.zip", "w") as archive:
        archive.write(work, f"latecomer_123_456_{PS1}.ipynb")
        archive.writestr("鶴.txt", "")
    commands = (
        f"status {PS1}",
        f"report {PS1}",
        f"export {PS1} --output out.csv",
        "review --no-browser",
        f"collect {PS1} download.zip",
    )
    said = program(graded, sys.executable, "-c", WITHOUT_POSIX, *commands)
    assert "serving" in said and "鶴.txt" in said
    assert (graded.root / "out.csv").exists() and len(graded.submitters(PS1)) == 13


def test_grading_on_windows_names_the_routes_that_work(graded):
    code = (
        "import sys, bayes_ex.cli as cli\n"
        "import bayes_ex.notebooks.assignment\n"
        "sys.platform = 'win32'\n"
        "cli.main()"
    )
    command = [sys.executable, "-c", code, "grade", PS1]
    ran = subprocess.run(command, cwd=graded.root, capture_output=True, text=True)
    assert ran.stderr.startswith("Error: This command runs notebooks") and "WSL2" in ran.stderr


def test_the_container_is_given_all_that_the_wheel_is_made_of():
    root = Path(__file__).parents[1]
    wheel = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    parts = map(wheel["targets"]["wheel"].get, ("only-include", "force-include", "shared-data"))
    given = (root / ".dockerignore").read_text().split()
    assert {f"!{name}" for part in parts for name in part} <= set(given)


def test_only_windows_renames_the_files_that_it_cannot_store(monkeypatch):
    names = ["PS1 10:23?.ipynb", "PS1 10_23_.ipynb", "C:data.csv", "old./aux.py", "auxiliary.py"]
    files = [(name, Path(name)) for name in names]
    assert list(download.laid_out(files)) == names
    monkeypatch.setattr(download, "sys", SimpleNamespace(platform="win32"))
    assert list(download.laid_out(files)) == [
        *("PS1 10_23_.ipynb", "PS1 10_23_ (3).ipynb", "C_data.csv", "old_/_aux.py", "auxiliary.py")
    ]


def test_a_folder_that_was_opened_in_a_file_manager_keeps_its_scores(graded):
    before = bayes_ex(graded, "status", PS1)
    for folder in (graded.folder("source", PS1), graded.folder("submitted", PS1, "simulated0001")):
        for name in (".DS_Store", "._data.csv", "desktop.ini"):
            (folder / name).write_text("a view's settings")
    assert bayes_ex(graded, "status", PS1) == before
