import psutil
import pytest

from bayes_ex.limits import Limits
from bayes_ex.sandbox import Cell, DifferenceKind, Job, Probe, SlowStep, protocol, supervisor

from .reading import pictures, printed, value

SMALL = {"seconds": 0.25, "memory_mb": 60, "disk_mb": 2, "processes": 8}
IMPORTS = "import ctypes, itertools, os, signal, subprocess, sys, tempfile, threading, time"
SPIN = "for _ in itertools.count(): pass"
CHANNEL = "[o for o in __import__('gc').get_objects() if type(o).__name__ == 'socket'][-1]"

TIME_RUNAWAYS = {
    SPIN: "the limit is 0.1 seconds",
    "while True: pass": "ran out of time",
    "while True:\n    try: time.sleep(9)\n    except BaseException: pass": "waited",
    f"for _ in range(99):\n    try:\n        {SPIN}\n    except BaseException: pass": "limit is",
    "sum(itertools.count())": "the limit is",
    "subprocess.run('while :; do :; done', shell=True)": "the limit is",
    "threading.Event().wait()": "waited",
    "os.kill(os.getpid(), signal.SIGSTOP)": "waited",
}
OTHER_RUNAWAYS = {
    "os._exit(3)": "exit status 3",
    "ctypes.string_at(0)": "Segmentation fault",
    "os.kill(os.getpid(), 9)": "Killed",
    "os.closerange(3, 500)": "ended the Python process",
    f"{CHANNEL}.sendall(b'\\xff' * 9)": "disturbed",
    f"{CHANNEL}.sendall(b'\\0\\0\\0\\1\\0')": "disturbed",
    "x = [b'x' * 10**7 for _ in itertools.count()]": "60 MB of memory",
    "import mmap\nx = []\nfor _ in range(999): x.append(mmap.mmap(-1, 10**7))": "60 MB of memory",
    "for _ in 'abc':\n    if not os.fork(): x = b'x' * 4 * 10**7; break\ntime.sleep(9)": "memory",
    "open('big', 'wb').write(bytes(10**7))": "2 MB to disk",
    "for n in range(99): open(str(n), 'wb').write(bytes(10**6))": "2 MB to disk",
    "for n in range(9999): open(str(n), 'w').close()": "2 MB to disk",
    "x = [tempfile.TemporaryFile() for _ in range(50)]\nfor f in x: f.write(bytes(10**6))": "disk",
    "for _ in range(99): threading.Thread(target=time.sleep, args=[9]).start()": "8 processes",
    "for _ in range(5): os.fork()\ntime.sleep(9)": "8 processes",
}


def assert_only_that_step_is_lost(run, code, reason, limits):
    steps = f"{IMPORTS}\nbefore = 1", code, "after = before + 1", Probe("after")
    first, runaway, last, after = run(*steps, **limits)
    assert reason in runaway.stopped
    assert (first.stopped, last.stopped, value(after)) == ("", "", 2)


@pytest.mark.parametrize(("code", "reason"), TIME_RUNAWAYS.items())
def test_a_step_that_takes_too_long_is_stopped_alone(run, code, reason, monkeypatch):
    monkeypatch.setattr(supervisor, "GRACE", 0.1)
    assert_only_that_step_is_lost(run, code, reason, {"seconds": 0.1})


@pytest.mark.parametrize(("code", "reason"), OTHER_RUNAWAYS.items())
def test_a_step_that_crashes_or_takes_too_much_is_stopped_alone(run, code, reason):
    assert_only_that_step_is_lost(run, code, reason, SMALL | {"seconds": 10})


def test_a_later_step_is_not_blamed_for_what_a_quick_one_wrote(run, monkeypatch):
    monkeypatch.setattr(supervisor, "QUICK", 60)
    assert_only_that_step_is_lost(run, "open('big', 'wb').write(bytes(10**7))", "disk", SMALL)


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("exit()", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("def f(): f()\nf()", "RecursionError"),
        ("bytes(10**13)", "MemoryError"),
    ],
)
def test_some_runaways_are_plain_errors(run, code, kind):
    cell, x = run(f"x = 1\n{code}", Probe("x"))
    assert (cell.raised.kind, cell.stopped, value(x)) == (kind, "", 1)


def test_what_a_cell_did_before_it_hung_is_kept_even_through_a_replay(run):
    hung, _, x = run(f"{IMPORTS}\nx = 1\nprint(x)\n{SPIN}", "os._exit(0)", Probe("x"), seconds=0.2)
    assert (printed(hung), value(x)) == ("1\n", 1)


def test_a_replay_draws_the_same_random_numbers(run):
    steps = "import os, random\nx = random.random()", Probe("x"), "os._exit(0)", Probe("x")
    _, before, _, after = run(*steps)
    assert value(before) == value(after)


def test_an_endless_function_is_stopped_in_every_call(run):
    code = "def f(n):\n    i = total = 0\n    while i < n:\n        total += 1\n    return total"
    _, *calls, fine = run(code, "f(1)", Probe("f", [(2,)]), Probe("f", [(0,)]), seconds=0.1)
    assert all("ran out of time" in call.stopped for call in calls)
    assert value(fine) == 0


def test_waiting_for_a_busy_processor_costs_nothing(run):
    core = max(psutil.Process().cpu_affinity())
    code = f"""
        import os, time
        os.sched_setaffinity(0, [{core}])
        end = time.process_time() + 0.15
        while time.process_time() < end: pass
    """
    spin = ["sh", "-c", "while :; do :; done"]
    rivals = [psutil.Popen(spin, start_new_session=True) for _ in range(5)]
    try:
        for rival in rivals:
            rival.cpu_affinity([core])
        assert run(code, seconds=0.25)[0].stopped == ""
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_a_job_that_keeps_crashing_is_given_up(run, monkeypatch):
    monkeypatch.setattr("bayes_ex.sandbox.job_runner.MAX_CHILDREN", 3)
    results = run(*["import os; os._exit(0)"] * 3, "x = 1", Probe("x"))
    assert [result.unreached for result in results] == [False] * 3 + [True] * 2
    assert all(result.stopped for result in results)


def test_a_job_has_a_bounded_time(run, monkeypatch):
    monkeypatch.setattr("bayes_ex.sandbox.job_runner.JOB_TIME_FACTOR", 0.3)
    results = run(*["import time; time.sleep(0.15)"] * 20, seconds=1)
    assert results[-1].unreached and not results[0].stopped


@pytest.mark.parametrize(
    "code",
    [
        "print('x' * 10**8)",
        "for n in range(10**4): print(n)",
        "for n in range(500): display(n)",
        "'x' * 10**6",
        "!head -c 1000000 /dev/zero",
    ],
)
def test_output_is_cut_and_the_cell_goes_on(run, code):
    cell, after = run(code + "\n" + ("" if code[0] == "'" else "1 / 0"), "print(1)", output_kb=8)
    assert protocol.CUT in printed(cell) and len(printed(cell)) < 9000
    assert len(repr(cell.outputs)) < 40_000
    assert code[0] == "'" or cell.outputs[-1]["ename"] == "ZeroDivisionError"
    assert printed(after) == "1\n"


def test_figures_past_the_limit_are_not_drawn(run):
    code = """
        from matplotlib.figure import Figure
        figure = Figure((0.2, 0.2))
        figure.add_axes((0.2, 0.2, 0.5, 0.5)).axis('off')
        for _ in range(2000): display(figure)
    """
    (cell,) = run(code)
    assert (len(pictures(cell)), printed(cell), cell.stopped) == (50, protocol.CUT, "")


@pytest.mark.parametrize("end", ["", "plt.show()"])
def test_a_figure_is_drawn_even_after_its_cells_output_was_cut(run, end):
    code = "import matplotlib.pyplot as plt\nprint('x' * 2000)\n"
    code += "dots = plt.scatter([1, 2, 3], [1, 2, 3], c=[1, 2, 3])\n"
    cut, after = run(code + end, "print(len(dots.get_facecolors()))", output_kb=1)
    assert (pictures(cut), printed(after)) == ([], "3\n")


def test_a_probed_function_spends_no_time_on_drawing(run):
    code = """
        import matplotlib.pyplot as plt
        def count_draws():
            draws = []
            plt.gca().figure.canvas.mpl_connect('draw_event', draws.append)
            plt.show()
            return len(draws)
    """
    assert value(run(code, Probe("count_draws", [()]))[1]) == 0


def test_a_whole_job_has_bounded_output(run):
    results = run(*["print('x' * 1000)"] * 30, output_kb=1)
    assert sum(printed(result).count("x") for result in results) <= 8 * 1024


def busy(seconds):
    return f"import time\nend = time.process_time() + {seconds}\nwhile time.process_time() < end: 0"


def test_a_band_that_is_noted_lies_between_passing_and_being_stopped(run, monkeypatch):
    assert run(busy(0.33), seconds=0.3)[0].differences == ()
    monkeypatch.setattr(supervisor, "OVERRUN", 50)  # wide enough to hit on a busy machine
    monkeypatch.setattr(supervisor, "MARGIN", 0.2)
    (late,) = run(busy(0.5), seconds=0.2)
    assert not late.stopped and [d.kind for d in late.differences] == [DifferenceKind.OVERTIME]


@pytest.mark.parametrize(
    "loop",
    [
        "while n < 5:\n        total = n",
        "while True:\n        try: sum(range(10**5))\n        except BaseException: pass",
    ],
)
def test_a_loop_with_no_way_out_does_not_take_the_whole_limit(run, loop):
    _, call = run(f"def f(n):\n    {loop}", Probe("f", [(9,), (1,)]), seconds=2)
    assert (call.stopped, call.finished) == (protocol.ENDLESS, {})
    assert [each.kind for each in call.differences] == [DifferenceKind.TIME_LIMIT]


def test_a_loop_on_a_cells_variable_is_endless_unless_something_can_change_it(run):
    forgetful = "i = total = 0\nwhile i < 9: total += i"
    stepping = "def step():\n    global i\n    i = 9 * (time.process_time() > end)\n"
    stepping += "import time\nend = time.process_time() + 0.3\nwhile i < 9: step()"
    assert [each.stopped for each in run(forgetful, stepping, seconds=1)] == [protocol.ENDLESS, ""]


def test_a_loop_that_an_exception_ends_is_left_to_run(run):
    code = """
        import time
        end = time.process_time() + 0.3
        try:
            while True: 1 / (time.process_time() < end)
        except ZeroDivisionError: pass
    """
    assert run(code, seconds=1)[0].stopped == ""


def test_a_slow_function_keeps_its_replies_on_the_small_inputs(run):
    code = f"{IMPORTS}\ndef f(xs):\n    if len(xs) > 9:\n        {SPIN}\n    return len(xs)"
    _, slow = run(code, Probe("f", [([0] * 9999,), ([0],)]), seconds=0.1)
    assert slow.stopped and {place: r.value for place, r in slow.finished.items()} == {1: 1}


def test_an_impatient_sandbox_gives_up_a_slow_job_and_stays_warm(sandbox, run):
    server = sandbox._servers[True]
    with pytest.raises(SlowStep), sandbox.impatient(0.05):
        sandbox.run(Job([Cell(f"{IMPORTS}\n{SPIN}")], limits=Limits(seconds=9)))
    assert not run(busy(0.2))[0].stopped and sandbox._servers[True] is server
