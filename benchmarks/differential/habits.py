"""What students do in and around an answer cell.

Where docs/nbgrader.md promises to forgive a habit, the habit has a twin: the same work, written
so that stock nbgrader has nothing to forgive.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Habit:
    """Each text may use $answer, $stub, $right, $wrong, $name, $use and the visible $test."""

    above: str = ""  # a new cell above the answer cell
    cell: str = "$answer"
    inside: str = ""  # the answer's first statement
    between: str = ""  # a new cell between the answer and its test
    below: str = ""  # a new cell below the test
    files: dict[str, str] = field(default_factory=dict)
    twin: "Habit | None" = None


NONE = Habit()
CHECKED = "def checked(value):\n    return value"
DOWN = "def down(n):\n    return n and down(n - 1)"
POOL = "with multiprocessing.Pool(1) as pool:\n    pool.map(math.sqrt, [1])"

HABITS = {
    "prints": Habit(inside="print('working')"),
    "shows the result": Habit(cell="$answer\n$use"),
    "tries it in a new cell": Habit(between="print($use)"),
    "copies the test": Habit(between="$test"),
    "copies the test above the answer": Habit(above="$test"),
    "keeps the comment": Habit(cell="# YOUR CODE HERE\n$answer\n# raise NotImplementedError()"),
    "helper above": Habit(above=CHECKED, inside="checked(1)"),
    "own module": Habit(inside="import mine", files={"mine.py": "ONE = 1\n"}),
    "writes a module": Habit(above="%%writefile made.py\nONE = 1", inside="import made"),
    "edits the supplied module": Habit(files={"tools.py": "RATE = 2\n"}),
    "edits the supplied data": Habit(files={"heights.csv": "1\n2\n"}),
    "answer in the next cell": Habit(cell="$stub", between="$answer"),
    "answers twice": Habit(cell="$wrong\n\n$answer"),
    "draft above": Habit(above="$wrong"),
    "second thoughts": Habit(between="$wrong"),
    "wrong version below the test": Habit(below="$wrong"),
    "reuses the name": Habit(below="$name = 'done'"),
    "deletes the name": Habit(below="del $name"),
    "failing cell": Habit(above="print(nothing_yet)"),
    "syntax error nearby": Habit(between="print('oops'"),
    "prose in a code cell": Habit(above="I think this is how it goes"),
    "error after the answer": Habit(cell="$answer\n1 / 0"),
    "error before the answer": Habit(cell="1 / 0\n$answer"),
    "shadows sum": Habit(above="sum = 0"),
    "shadows abs": Habit(above="def abs(x):\n    return x if x > 0 else -x"),
    "shadows len": Habit(below="len = 3"),
    "changes the data": Habit(above="prices.append(4)\nqueue.reverse()"),
    "retypes the data": Habit(cell="prices = [3, 5, 8]\nqueue = [5, 7, 9]\n$answer"),
    "uses a test's names": Habit(above="expected = score = got = 1"),
    "imports everything": Habit(above="from numpy import *"),
    "imports again": Habit(cell="import numpy as np\nimport math\n$answer"),
    "main guard": Habit(cell="$answer\nif __name__ == '__main__':\n    print($use)"),
    "line magic": Habit(cell="%time 1 + 1\n$answer"),
    "cell magic": Habit(cell="%%time\n$answer"),
    "captures": Habit(cell="%%capture\n$answer"),
    "shell": Habit(cell="listing = !ls\n$answer"),
    "asks for help": Habit(between="$name?"),
    "autoreload": Habit(above="%load_ext autoreload\n%autoreload 2"),
    "resets": Habit(above="%reset -f"),
    "displays": Habit(inside="display({'a': 1})"),
    "last output": Habit(above="6 * 7", cell="assert _ == 42\n$answer"),
    "awaits": Habit(cell="import asyncio\nawait asyncio.sleep(0)\n$answer"),
    "exits": Habit(cell="$answer\nsys.exit()"),
    "Colab's drive": Habit(above="from google.colab import drive\ndrive.mount('/content/drive')"),
    "own machine's path": Habit(cell="import os\nos.chdir(r'C:\\Users\\me')\n$answer"),
    "changes folder": Habit(above="import os\nos.makedirs('out', exist_ok=True)\nos.chdir('out')"),
    "saves a file": Habit(inside="np.save('kept.npy', [1])\nnp.load('kept.npy')"),
    "copies a file": Habit(inside="import shutil\nshutil.copy2(tools.__file__, 'copy.txt')"),
    "moves a file": Habit(
        inside="import os\nos.makedirs('old', exist_ok=True)\nopen('a', 'w').close()\n"
        "os.replace('a', 'old/a')"
    ),
    "temporary file": Habit(inside="import tempfile\ntempfile.TemporaryFile().close()"),
    "the system's temporary folder": Habit(
        inside="import tempfile\ntempfile.NamedTemporaryFile(dir='/tmp').close()"
    ),
    "database": Habit(inside="import sqlite3\nsqlite3.connect('a.db').execute('vacuum')"),
    "pickles": Habit(cell="$answer\nimport pickle\n$name = pickle.loads(pickle.dumps($name))"),
    "threads": Habit(
        inside="from concurrent.futures import ThreadPoolExecutor\n"
        "ThreadPoolExecutor(2).submit(int).result()"
    ),
    "processes": Habit(cell=f"import multiprocessing\n{POOL}\n$answer"),
    "manager": Habit(cell="import multiprocessing\nmultiprocessing.Manager().shutdown()\n$answer"),
    "subprocess": Habit(inside="import subprocess\nsubprocess.run(['true'], check=True)"),
    "asks about the machine": Habit(
        inside="import getpass, os, platform\ngetpass.getuser(), os.cpu_count(), platform.node()"
    ),
    "alarm": Habit(inside="import signal\nsignal.alarm(0)"),
    "recurses": Habit(
        above=DOWN,
        inside="down(2500)",
        twin=Habit(above=f"sys.setrecursionlimit(3000)\n{DOWN}", inside="down(2500)"),
    ),
    "seeds": Habit(inside="np.random.seed(1)\nassert np.random.randint(100) == 37"),
    "strict arithmetic": Habit(above="np.seterr(all='raise')"),
    "hides warnings": Habit(above="import warnings\nwarnings.filterwarnings('ignore')"),
    "warns outside the answer": Habit(above="np.log(0)"),
    "patches a constant": Habit(above="tools.RATE = 1.5"),
    "dataclass": Habit(
        cell="from dataclasses import dataclass\n@dataclass\nclass Point:\n    x: float\n$answer"
    ),
}

FORGIVEN = {
    "warns": Habit(inside="np.log(0)", twin=NONE),
    "writes to stderr": Habit(inside="print('here', file=sys.stderr)", twin=NONE),
    "input": Habit(cell="input('Ready?')\n$answer", twin=Habit(cell="str('Ready?')\n$answer")),
    "answer below its test": Habit(
        cell="$stub", below="$answer", twin=Habit(cell="$stub", between="$answer")
    ),
    "helper below": Habit(inside="checked(1)", below=CHECKED, twin=HABITS["helper above"]),
}
