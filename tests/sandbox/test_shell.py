import base64
import io
import shutil
import sys

import nbformat
import pytest
from PIL import Image

from bayes_ex.sandbox import Cell, DifferenceKind, Probe, Raised

from .reading import pictures, printed, value

PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2], label='line')\n"


@pytest.mark.parametrize(
    "line",
    [
        "%matplotlib inline",
        "%matplotlib widget",
        "%matplotlib notebook",
        "%config InlineBackend.figure_format = 'retina'",
        "%load_ext autoreload\n%autoreload 2",
        "%autosave 60",
        "%time sum(range(9))",
        "%pip install no-such-thing",
        "%conda install no-such-thing",
        "!no-such-command",
        "names = !ls",
        "len?",
        "name = input('Name?')",
        "breakpoint()",
        "import matplotlib\nmatplotlib.use('TkAgg')",
        "import psutil\nopen('/proc/self/maps').read(), psutil.Process().memory_info()",
        "import os\nos.mkdir('d'); open('a', 'w').close(); os.rename('a', 'd/a')",
        "def f(n): return n and f(n - 1)\nf(2500)",
        "import datetime, zoneinfo\ndatetime.datetime.now(zoneinfo.ZoneInfo('UTC'))",
        "import asyncio\nawait asyncio.sleep(0)",
        "import sys, warnings\nwarnings.warn('hm')\nprint('hm', file=sys.stderr)",
        "import sys\nsys.stdout.close()\nprint(1)",
        "print('\\ud800')",
        "import ipywidgets\nipywidgets.interact(lambda n: n, n=(0, 5))",
        "import shutil\nopen('a', 'w').close()\nshutil.copy2('a', 'b')",
        "import multiprocessing as mp\nwith mp.Manager() as m, mp.Pool(2) as p:\n"
        "    xs = m.list(); p.map(xs.append, [1, 2]); assert sorted(xs) == [1, 2]",
        "!echo 'echo 7' > s; chmod +x s; touch -d 2001-01-01 s\nimport os\nout = !./s\n"
        "assert out == ['7'] and os.stat('s').st_mtime < 10**9",
        "import os\nopen('a', 'w'); os.chmod('a', 0o600); os.utime('a', (1, 2))\n"
        "assert (os.stat('a').st_mode & 0o777, os.stat('a').st_mtime) == (0o600, 2)",
        "import os, pathlib, numpy as np\nos.makedirs('/tmp/no-such/x')\n"
        "np.savetxt('/tmp/no-such/x/a', [7])\n"
        "pathlib.Path('/tmp/no-such/x/a').rename('/tmp/b.txt')\n"
        "assert np.loadtxt('/tmp/b.txt') == 7 and 'b.txt' in os.listdir('/tmp')",
        "import os\nos.mkdir('d'); os.chdir('d'); open('mine.py', 'w').close()\nimport mine",
        "import multiprocessing as mp\nmp.set_start_method('spawn')\n"
        "with mp.Pool(2) as p:\n    assert p.map(abs, [-1]) == [1]",
    ],
)
def test_ordinary_code_leaves_the_rest_of_its_cell_running(run, line):
    cell, done = run(f"{line}\ndone = True", Probe("done"))
    assert (cell.raised, cell.stopped) == (None, "")
    assert value(done) is True
    assert DifferenceKind.REFUSAL not in [each.kind for each in cell.differences]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("try: open(SECRET)\nexcept OSError: pass", "REFUSAL"),
        ("import socket\ntry: socket.socket()\nexcept OSError: pass", "REFUSAL"),
        ("!cat {SECRET}", "REFUSAL"),
        ("open('/tmp/no-such-file', 'w')", "PRIVATE_TMP"),
        ("bytes(10**13)", "SPACE_LIMIT"),
        ("%pip install x", "SKIPPED_INSTALL"),
        ("input()", "EMPTY_INPUT"),
        ("print('x' * 10**5)", "CUT_OUTPUT"),
    ],
)
def test_a_difference_is_recorded_on_its_own_step(run, hidden_folder, code, kind):
    results = run(f"SECRET = '{hidden_folder}/secret'", code, PLOT, output_kb=64)
    assert [[each.kind.name for each in r.differences] for r in results] == [[], [kind], []]


def test_a_refusal_that_a_checked_function_catches_is_recorded(run, hidden_folder):
    code = "def f(path):\n    try: open(path)\n    except OSError: return 0"
    (refusal,) = run(code, Probe("f", [(str(hidden_folder / "secret"),)]))[1].differences
    assert refusal.kind == DifferenceKind.REFUSAL and "secret" in refusal.detail


def test_a_test_finds_the_answer_in_the_history_and_is_not_found_there_itself(run):
    test = Cell("assert In[-2] == _i == 'x = 1' or not 'HIDDEN'", is_test=True)
    _, result, later = run("x = 1", test, "print(In, _i, _ii)")
    assert result.raised is None and "HIDDEN" not in printed(later)


def test_a_helper_comes_before_an_installed_package_that_tests_do_not_compare_with(run):
    files = {"tqdm.py": b"own = 1", "hypothesis.py": b"own = 1"}
    code = "import importlib.util as u, tqdm\nx = tqdm.own, u.find_spec('hypothesis').origin"
    own, origin = value(run(code, Probe("x"), files=files)[1])
    assert own == 1 and "site-packages" in origin


@pytest.mark.parametrize("line", ["!pip install x", "!{sys.executable} -m pip -q install x"])
def test_installing_is_refused(run, line):
    assert "not installed during grading" in printed(run(f"import sys\n{line}")[0])


def test_outputs_are_in_order_and_valid(run):
    code = "print('a')\n!echo b\nfrom IPython.display import *\ndisplay(HTML('<b>'), JSON([1]))\n6"
    (cell,) = run(code)
    kinds = [output["output_type"] for output in cell.outputs]
    assert kinds == ["stream", "display_data", "display_data", "execute_result"]
    assert printed(cell) == "a\nb\n"
    assert cell.outputs[2]["data"]["application/json"] == [1]
    stored = nbformat.v4.new_code_cell(outputs=nbformat.from_dict(cell.outputs))
    nbformat.validate(nbformat.v4.new_notebook(cells=[stored]))


def test_output_of_subprocesses_is_kept(run):
    system, script = run("import os\nos.system('echo out; echo err >&2');", "%%bash\necho hi | cat")
    assert (printed(system), printed(script)) == ("out\nerr\n", "hi\n")


@pytest.mark.skipif(not shutil.which("g++"), reason="needs a compiler")
def test_code_can_be_compiled_and_loaded_as_pymc_does(run):
    code = "!g++ -shared -o f.so f.cpp\nimport ctypes\nx = ctypes.CDLL('./f.so').f()"
    source = b'#include <cstdlib>\nextern "C" int f() { return std::abs(-7); }'
    assert value(run(code, Probe("x"), files={"f.cpp": source})[1]) == 7


def test_only_the_notebook_itself_clears_its_output(run):
    widget, own = run(
        "import ipywidgets\nprint('a')\nipywidgets.interact(lambda n: print(n), n=(0, 2));",
        "from IPython.display import clear_output\nprint('a'); clear_output(wait=True); print('b')",
    )
    assert (printed(widget), printed(own)) == ("a\n1\n", "b\n")


def test_a_loop_that_keeps_asking_for_input_ends(run):
    assert run("while input() != 'yes': pass")[0].raised.kind == "EOFError"


@pytest.mark.parametrize("start", ["", "%matplotlib inline\n"])
@pytest.mark.parametrize("end", ["", "plt.show()"])
def test_a_figure_is_drawn_only_once(run, start, end):
    count = "draws = []\nplt.gcf().canvas.mpl_connect('draw_event', draws.append)\n"
    drawn, counted = run(start + PLOT + count + end, "print(len(draws))")
    assert (len(pictures(drawn)), printed(counted)) == (1, "1\n")


def test_a_figure_is_shown_once_and_a_legend_outside_it_is_not_cut_off(run):
    plain, after, wide = run(PLOT + "plt.show()", "1", PLOT + "plt.legend(loc=(1.5, 0));")
    (first,), (second,) = pictures(plain), pictures(wide)
    widths = [Image.open(io.BytesIO(base64.b64decode(png))).width for png in (first, second)]
    assert widths[0] == 640 and widths[1] > 800
    assert not pictures(after)


def test_an_error_shows_the_students_line_and_no_path(run):
    code = "import numpy as np\ndef f():\n    return np.linalg.inv(np.zeros((2, 2)))"
    _, failed, warned, syntax = run(code, "f()", "np.mean([]); np", "a = 1\nb = = 2")
    line = "return np.linalg.inv(np.zeros((2, 2)))"
    assert failed.raised == Raised("LinAlgError", "Singular matrix", line, row=1)
    assert line in "".join(failed.outputs[0]["traceback"])
    assert "RuntimeWarning" in printed(warned)
    assert sys.prefix not in repr([failed, warned])
    assert (syntax.raised.kind, syntax.raised.line) == ("SyntaxError", "b = = 2")


@pytest.mark.parametrize(
    "test",
    [
        "assert f(1) == 'HIDDEN'",
        "f(0) + len('HIDDEN')",
        "HIDDEN = = 1",
        "%%capture\nassert f(1) == 'HIDDEN'",
        "%%time\nassert f(1) == 'HIDDEN'",
        "import warnings; warnings.warn('hm' or 'HIDDEN'); assert False",
    ],
)
def test_a_failing_test_is_never_quoted(run, test):
    _, result = run("def f(x):\n    return 1 / x", Cell(test, is_test=True))
    assert result.raised.line == ("return 1 / x" if "f(0)" in test else "")
    assert "HIDDEN" not in repr(result)


def test_a_seed_fixes_all_output(run):
    code = PLOT + (
        "import os, random, numpy as np\nprint({'a', 'b', 'c'}, object(), os.getcwd())\n"
        "draws = [random.random(), np.random.rand(), *(np.random.default_rng().random()"
        " for _ in 'ab'), np.random.SeedSequence().entropy]"
    )
    first, again, other = (run(code, Probe("draws"), seed=seed) for seed in (1, 1, 2**200))
    assert first == again
    assert len({*value(first[1]), *value(other[1])}) == 10
    assert "bayes-ex-" not in printed(first[0])


def test_library_and_helpers_are_importable_but_a_helper_cannot_replace_a_library(run):
    files = {
        "helper.py": b"def f():\n    return 1 / 0",
        "data/x.txt": b"7",
        "data/x.txt/clash": b"",
        "../home/cache": b"climbed out",
        "bayes_kit/__init__.py": b"ORIGIN = 'theirs'",
        **dict.fromkeys(["numpy.py", "random.py", "colorsys.py"], b"raise SystemError"),
    }
    code = """
        import bayes_kit, colorsys, helper, numpy, random
        found = [bayes_kit.ORIGIN, open('data/x.txt').read(), open('../home/cache').read()]
    """
    _, found, failed = run(code, Probe("found"), "helper.f()", files=files)
    assert value(found) == ["ours", "7", "warm"]
    assert failed.raised.line == "return 1 / 0"


def test_each_job_starts_from_the_warm_up_and_nothing_else(run):
    run("left = 1\n!echo changed > ~/cache; echo > mine; echo > $TMPDIR/mine")
    files, *names = run("!cat ~/cache; ls . ../tmp | grep mine", Probe("left"), Probe("warm_name"))
    assert printed(files) == "warm"
    assert not any(name.defined for name in names)
