"""This IPython shell behaves like a notebook's kernel, without a user to answer it."""

import builtins
import getpass
import re
import subprocess
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from ..compiled_tests import TEST
from ..differences import DifferenceKind
from . import difference_log
from .figures import as_png
from .outputs import OutputCollector
from .tracebacks import describe

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
INSTALLING = re.compile(rf"\b({'|'.join(INSTALLERS)}|apt|apt-get)[\d.]*\s.*\b(un)?install\b")
MAX_INPUTS = 20  # in one step; a loop that asks until it likes the answer must end


class CellCompiler(CachingCompiler):
    _is_hidden = False

    @contextmanager
    def hiding_source(self) -> Iterator[None]:
        """Keep a test out of tracebacks, even if it hands its source to a cell magic."""
        self._is_hidden = True
        try:
            yield
        finally:
            self._is_hidden = False

    def cache(self, *source: Any, **options: Any) -> str:
        return TEST if self._is_hidden else super().cache(*source, **options)

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return f"<cell {number}>"


class ResultHook(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.outputs.show("execute_result", format_dict, md_dict)

    def log_output(self, format_dict: dict[str, Any]) -> None:
        pass


class OutputPublisher(DisplayPublisher):
    shell: Any

    def publish(self, data: dict[str, Any], metadata: Any = None, *_: Any, **how: Any) -> None:
        if not how.get("update"):  # progress bars redraw by the clock, so no two runs would agree
            self.shell.outputs.show("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        callers = (
            frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(sys._getframe())
        )
        # A widget means to clear its own area, not what the cell has shown before it.
        if not any(str(name).startswith("ipywidgets.") for name in callers):
            self.shell.outputs.clear(wait)


class NotebookShell(InteractiveShell):
    compile: CellCompiler
    display_formatter: Any
    outputs: OutputCollector
    inputs = 0

    @classmethod
    def start(cls) -> "NotebookShell":
        config = Config()
        config.HistoryManager.enabled = False
        config.InteractiveShell.xmode = "Minimal"  # IPython formats each error for its history
        shell: NotebookShell = cls.instance(
            config=config,
            compiler_class=CellCompiler,
            displayhook_class=ResultHook,
            display_pub_class=OutputPublisher,
        )
        shell.outputs = OutputCollector()
        sys.stdout, sys.stderr = shell.outputs.streams.values()
        builtins.input = getpass.getpass = shell.answer_input
        shell.set_hook("show_in_pager", lambda _, data, **__: shell.show_page(data))
        for name in INSTALLERS:
            shell.register_magic_function(shell.refuse_install, magic_name=name)
        for name in ("autosave", "clear"):  # a kernel has these, and a plain shell does not
            shell.register_magic_function(lambda line: None, magic_name=name)
        return shell

    def clear_namespace(self) -> None:
        """Remove the warm-up's names, so that a student's code cannot see them."""
        self.reset()
        self.user_ns.update(dict.fromkeys(["__doc__", "__loader__", "__package__", "__spec__"]))
        self.outputs.begin(0)

    def begin(self, number: int, room: int) -> None:
        self.execution_count, self.inputs = number, 0
        self.outputs.begin(room)

    def enter_test(self) -> None:
        """Give a test its place in `In`, but not its source, which later cells could print."""
        history: Any = self.history_manager
        history.store_inputs(self.execution_count, "# The instructor's test")

    def run(self, code: str) -> list[Any] | None:
        """Run a cell and describe its error, if it has one."""
        result = self.run_cell(code, store_history=True)
        error = (
            result.error_in_exec if result.error_before_exec is None else result.error_before_exec
        )
        return None if error is None else describe(error)

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """Spare most cells the extra compilation by which IPython finds this out."""
        has_sign = "await" in raw_cell or "async" in raw_cell
        return has_sign and super().should_run_async(raw_cell, **options)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        error = (exc_tuple or sys.exc_info())[1]
        if error is not None:
            self.outputs.error(error)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def _tee(self, channel: str) -> Any:
        """This private method of IPython 9 would keep an unlimited copy of all that is printed."""
        return nullcontext()

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        chosen = super().enable_matplotlib("inline")
        matplotlib: Any = sys.modules["matplotlib"]
        matplotlib.use = lambda *_, **__: None  # the student's window system is not here
        matplotlib.pyplot.uninstall_repl_displayhook()  # it would draw each figure a second time
        self.display_formatter.formatters["image/png"].for_type(
            matplotlib.figure.Figure, self._draw
        )
        return chosen

    def _draw(self, figure: Any) -> str | None:
        return as_png(figure) if self.outputs.wants_figure() else None

    def system(self, command: str) -> None:
        command = self.var_expand(command, depth=1)
        if INSTALLING.search(command):
            return self.refuse_install(command)
        self.user_ns["_exit_code"] = subprocess.call(command, shell=True, stderr=subprocess.STDOUT)
        return self.outputs.drain()

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        if INSTALLING.search(cmd):
            self.refuse_install(cmd)
            cmd = "true"
        return super().getoutput(cmd, split, depth + 1)

    def refuse_install(self, line: str) -> None:
        difference_log.note(DifferenceKind.SKIPPED_INSTALL, line)
        print("Packages are not installed during grading, so this line was skipped.")

    def show_page(self, data: str | dict[str, str]) -> None:
        print(data["text/plain"] if isinstance(data, dict) else data)

    def answer_input(self, prompt: object = "", stream: object = None) -> str:
        self.inputs += 1
        difference_log.note(DifferenceKind.EMPTY_INPUT, prompt)
        if self.inputs > MAX_INPUTS:
            raise EOFError("nobody can type an answer to input() during grading")
        print(prompt)
        return ""

    def ask_exit(self) -> None:
        raise SystemExit
