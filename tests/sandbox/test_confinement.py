"""Every file, process and listener that a cell aims at here is made by the test."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import landlockpy
import pytest

import bayes_ex
from bayes_ex.sandbox import (
    CannotConfine,
    Cell,
    Job,
    Probe,
    Sandbox,
    SandboxError,
    Setup,
    check_confinement,
)
from bayes_ex.sandbox.confinement import linux, paths

from .reading import printed, value

IMPORTS = "import ctypes, fcntl, os, resource, signal, socket, subprocess, sys\n"
OLD_KERNEL = "import landlockpy._syscall as calls; calls.abi_version = lambda: 1"


@pytest.fixture(scope="module")
def old_kernel(cold_sandbox):
    with cold_sandbox(Setup(warm_up=OLD_KERNEL)) as sandbox:
        yield sandbox


@pytest.fixture(params=["sandbox", "old_kernel"])
def attempt(request):
    """The attempts that were not denied, with today's Landlock and with the first one."""

    def attempt(*lines):
        job = Job([Cell(IMPORTS), *map(Cell, lines)])
        _, *results = request.getfixturevalue(request.param).run(job)
        kinds = [result.stopped or (result.raised and result.raised.kind) for result in results]
        return {a: b for a, b in zip(lines, kinds, strict=True) if b != "PermissionError"}

    return attempt


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "60"]) as process:
        yield process
        process.kill()


def test_files_outside_cannot_be_read_or_changed(attempt, hidden_folder):
    secret = hidden_folder / "secret"
    before = secret.stat()
    changes = (
        "open({})",
        "open({}, 'a')",
        "open({} + '.new', 'w')",
        "os.listdir(os.path.dirname({}))",
        "os.symlink({}, 'link'); open('link')",
        "os.remove({})",
        "os.truncate({}, 0)",
        "os.open({}, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod({}, 0o777)",
        "os.chmod('link', 0o777)",
        "os.chown({}, os.getuid(), -1)",
        "os.utime({}, (0, 0))",
        "os.setxattr({}, 'user.a', b'')",
    )
    assert attempt(*(change.format(repr(str(secret))) for change in changes)) == {}
    moved = attempt(f"os.link('{secret}', 'a')", f"os.rename('{secret}', 'b')")
    assert None not in moved.values()
    assert (secret.read_text(), secret.stat().st_ctime_ns) == ("the answer", before.st_ctime_ns)


def test_the_library_and_the_warm_caches_cannot_be_changed(attempt):
    assert attempt("open('../../library/new.py', 'w')", "os.listdir('../../warm-home')") == {}


def test_our_package_is_out_of_reach(attempt, run):
    assert attempt(f"open({bayes_ex.__file__!r})") == {}
    code = f"import sys\nsys.path.append({str(paths.PACKAGE.parent)!r})\nimport bayes_ex.errors"
    assert run(code)[0].raised.kind == "ModuleNotFoundError"


def test_other_processes_are_out_of_reach(attempt, bystander):
    actions = (
        "os.kill({}, signal.SIGTERM)",
        "open('/proc/{}/environ')",
        "open('/proc/{}/cmdline')",
        "open('/proc/{}/stat')",
        "resource.prlimit({}, resource.RLIMIT_NOFILE, (1, 1))",
        "os.sched_setaffinity({}, [0])",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {})",
        "ctypes.CDLL(None, use_errno=True).ptrace(0x4206, {}, 0, 0)\n"
        "raise OSError(ctypes.get_errno(), '')",
    )
    assert attempt(*(action.format(bystander.pid) for action in actions)) == {}
    assert bystander.poll() is None


def test_a_cell_may_signal_its_own_children(attempt):
    code = "child = subprocess.Popen(['sleep', '9']); child.kill(); assert child.wait() == -9"
    assert attempt(code) == {code: None}


def test_files_can_be_moved_between_folders(attempt):
    code = (
        "os.makedirs('a/b'); open('f', 'w').write('7'); os.replace('f', 'a/b/f')\n"
        "os.rename('a/b', 'c'); assert open('c/f').read() == '7' and not os.listdir('a')"
    )
    assert attempt(code) == {code: None}


def test_a_program_cannot_change_the_mode_or_times_of_a_readable_file(run, sandbox):
    file = sandbox._servers[True].folders.library / "bayes_kit/__init__.py"
    before = file.stat()
    code = f"import os\nos.utime(os.open('{file}', os.O_RDONLY))"
    run(f"!ln -s {file} link; chmod 777 link {file}; touch -c link", code)
    assert file.stat().st_ctime_ns == before.st_ctime_ns


def test_a_taken_listener_is_refused_with_advice_only_where_it_is_needed(cold_sandbox):
    taken = "import seccompy as s\n"
    taken += "s.kept = s.Filter(s.Action.ALLOW, flags=s.FilterFlag.NEW_LISTENER).load()\n"
    job = Job([Cell("import shutil; open('a', 'w'); shutil.copy2('a', 'b')")])
    old = Setup(warm_up=taken + OLD_KERNEL)
    with cold_sandbox(old) as sandbox, pytest.raises(CannotConfine, match="mirrored networking"):
        sandbox.run(job)
    if landlockpy.abi_version() >= 6:
        with cold_sandbox(Setup(warm_up=taken)) as sandbox:
            assert sandbox.run(job)[0].raised is None


def test_a_venv_on_a_windows_drive_is_refused_with_advice(monkeypatch):
    drives = [Mock(mountpoint="/", fstype="ext4"), Mock(mountpoint="/mnt/c", fstype="9p")]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: drives)
    linux._refuse_windows_drives(["/home/me/venv"])
    with pytest.raises(CannotConfine, match="Linux's own disk"):
        linux._refuse_windows_drives(["/mnt/c/course/.venv"])


def test_there_is_no_network(attempt, tmp_path):
    path = str(tmp_path / "s")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(path)
        unix.listen()
        allowed = attempt(
            f"socket.socket().connect({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socket(socket.AF_UNIX).connect({path!r})",
            f"socket.socketpair()[0].connect({path!r})",
            "socket.socketpair(type=socket.SOCK_DGRAM)",
        )
    assert allowed == {}


def test_root_has_no_capabilities_even_after_exec(run):
    show = (
        "from ctypes import *; sets = (c_uint32 * 6)(*[1] * 6); "
        "CDLL(None).capget((c_uint32 * 2)(0x20080522, 0), sets); print(any(sets))"
    )
    results = run(show, f"!{sys.executable} -c '{show}'")
    assert [printed(result) for result in results] == ["False\n"] * 2


def test_the_child_holds_no_descriptor_of_the_servers(run):
    code = """
        import os, stat
        def kind(descriptor):
            try: return stat.filemode(os.fstat(descriptor).st_mode)[0]
            except OSError: return ''
        kinds = ''.join(map(kind, range(500)))
    """
    kinds = value(run(code, Probe("kinds"))[1])
    assert set(kinds) == {"c", "-", "s"} and kinds.count("s") == 1


@pytest.mark.skipif(os.getuid() != 0, reason="needs root")
@pytest.mark.parametrize("confined", [True, False])
def test_root_can_run_students_as_another_user(confined, cold_sandbox):
    code = """if True:
        import colorsys, os, kit
        open('given', 'a').write('more')
        ids = os.getresuid(), os.getresgid(), os.getgroups()
    """
    job = Job([Cell(code), Probe("ids")], {"given": b""})
    reachable = not subprocess.call(
        ["cat", os.__file__], user=4321, group=4321, extra_groups=[], stdout=subprocess.DEVNULL
    )
    with cold_sandbox(Setup({"kit.py": b""}, confined=confined, user=4321)) as sandbox:
        if reachable:
            assert value(sandbox.run(job)[1]) == [[4321] * 3, [4321] * 3, []]
        else:  # Python is installed in root's home
            with pytest.raises(SandboxError, match=r"as user 4321 .* cannot read"):
                sandbox.run(job)


def test_the_environment_is_clean(run):
    environment = value(run("import os; env = dict(os.environ)", Probe("env"))[1])
    assert "PYTEST_CURRENT_TEST" in os.environ and "PYTEST_CURRENT_TEST" not in environment
    assert environment["NBGRADER_EXECUTION"] == "autograde"
    assert environment["BAYES_EX_GRADER"] == environment["OPENBLAS_NUM_THREADS"] == "1"


def test_a_venv_inside_the_course_is_readable_but_not_our_package_in_it(tmp_path, monkeypatch):
    site = tmp_path / ".venv/lib/python3/site-packages"
    for folder in (site / "numpy", site / "bayes_ex", tmp_path / "keys"):
        folder.mkdir(parents=True)
    (site / "shortcut").symlink_to(tmp_path / "keys")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    monkeypatch.setattr(sys, "path", [str(site), str(tmp_path), str(tmp_path / "keys")])
    monkeypatch.setattr("site.getsitepackages", lambda: [str(site)])
    hidden = [tmp_path, *paths.package_folders()]
    sys.path[:] = paths.importable(hidden)
    readable = {path for path in paths.readable(hidden) if path.is_relative_to(tmp_path)}
    assert (sys.path, readable) == ([str(site)], {site / "numpy"})


def test_the_default_exchange_is_not_readable():
    exchange = Path("/usr/local/share/nbgrader/exchange")
    assert not any(exchange.is_relative_to(path) for path in paths.readable([]))


def test_a_system_that_cannot_confine_is_refused_with_the_cause(monkeypatch):
    check_confinement()
    monkeypatch.setattr("landlockpy.abi_version", lambda: os.close(-1))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(CannotConfine, match="Landlock"):
        Sandbox(Setup())
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(CannotConfine, match="needs Linux"):
        check_confinement()


def test_shared_data_is_read_only_and_a_jobs_files_can_be_carried_on(cold_sandbox, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "table").write_text("7")
    (tmp_path / "key").write_text("8")
    shared = {"../../../data": str(data), "here": str(data)}
    cells = (
        "open('made', 'w').write(open('../../../data/table').read() + open('here/table').read())",
        "open('here/table', 'a')",
        "open('here/../key')",
    )
    with cold_sandbox(Setup(hidden=[str(tmp_path)], shared=shared)) as sandbox:
        job = Job([*map(Cell, cells)], {"here/table": b"9", "sub/given": b"1"})
        (read, *refused), files = sandbox.run_and_collect(job)
    assert read.raised is None and files == {"made": b"77", "sub/given": b"1"}
    assert [result.raised.kind for result in refused] == ["PermissionError"] * 2
