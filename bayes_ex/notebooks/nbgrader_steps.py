"""nbgrader's steps for releasing a notebook are loaded here, without the rest of nbgrader.

Importing any part of it first runs its packages' `__init__.py`, which bring in its web server,
SQLAlchemy and nbconvert's exporters. So we run only the files that the steps need, as private
modules. They never enter `sys.modules`, and an ordinary `import nbgrader` is unaffected. If a new
release of a library has moved those files, the steps are imported the ordinary, slow way.
"""

import builtins
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec, resolve_name, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import fastjsonschema

STEP_FILES = {
    "IncludeHeaderFooter": "headerfooter",
    "InstantiateTests": "instantiatetests",
    "LockCells": "lockcells",
    "ClearOutput": "clearoutput",
    "CheckCellMetadata": "checkcellmetadata",
    "ClearSolutions": "clearsolutions",
    "ClearHiddenTests": "clearhiddentests",
    "ClearMarkScheme": "clearmarkingscheme",
    "ComputeChecksums": "computechecksums",
}
# A name that is asked of one of these packages is taken from the file that defines it.
HOMES = {
    "nbgrader.preprocessors.NbGraderPreprocessor": "nbgrader.preprocessors.base",
    "nbconvert.preprocessors.Preprocessor": "nbconvert.preprocessors.base",
    "nbconvert.preprocessors.ClearOutputPreprocessor": "nbconvert.preprocessors.clearoutput",
    "nbformat.NotebookNode": "nbformat.notebooknode",
}
PRIVATE = ("nbgrader.", "nbconvert.preprocessors.", "nbconvert.utils.", "nbformat.")
# Only AUTOTEST and annotations need these, so they are imported on first use.
SELDOM_USED = (
    *("asyncio", "jinja2", "jupyter_client", "nbclient", "nbconvert.exporters", "nbformat"),
    *("setuptools", "tornado", "yaml"),
)


class LateImport:
    """This stands for a module, or for a name in it, and imports it when it is used."""

    def __init__(self, module: str, name: str = "") -> None:
        self._module, self._name = module, name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # `typing` probes an annotation for these
            raise AttributeError(name)
        return getattr(self._imported(), name)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._imported()(*arguments, **named)

    def _imported(self) -> Any:
        module = import_module(self._module)
        return getattr(module, self._name) if self._name else module


def read_notebook(text: str) -> Any:
    """Do as `nbformat.reads` does. Only a notebook that it would convert or repair waits for it."""
    with suppress(Exception):
        notebook = _private("nbformat.v4.nbjson").reads(text)
        ids = {cell.id for cell in notebook.cells if "id" in cell}
        has_ids = notebook.nbformat_minor < 5 or len(ids) == len(notebook.cells)
        if notebook.nbformat == 4 and has_ids:
            return notebook
    return import_module("nbformat").reads(text, as_version=4)


@cache
def _validator(schema: str) -> Any:
    return fastjsonschema.compile(json.loads(schema), use_default=False)


def _validate(metadata: Any, schema: Any) -> None:
    try:
        _validator(json.dumps(schema))(metadata)
    except fastjsonschema.JsonSchemaValueException as error:
        fault = error.message.replace("data.", "", 1).replace("data ", "the metadata ", 1)
        raise type(error)(f"in the cell `{metadata.get('grade_id', '')}`, {fault}") from None


# nbformat imports jsonschema, which takes longer than all the steps together.
STAND_INS = {
    "jsonschema": SimpleNamespace(
        ValidationError=fastjsonschema.JsonSchemaException, validate=_validate
    ),
    "nbformat": SimpleNamespace(
        current_nbformat=4, read=lambda file, as_version: read_notebook(file.read())
    ),
}


@cache
def _private(name: str) -> ModuleType:
    root, *parts = name.split(".")
    installed = find_spec(root)
    assert installed and installed.origin
    path = Path(installed.origin).parent.joinpath(*parts)
    spec = spec_from_file_location(name, path / "__init__.py" if path.is_dir() else f"{path}.py")
    assert spec and spec.loader
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    spec.loader.exec_module(module)
    return module


def _import(name: str, scope: Any = None, _: Any = None, names: Any = (), level: int = 0) -> Any:
    """Serve a private module's import statements."""
    if level:
        name = resolve_name("." * level + name, scope["__package__"])
    if names:
        return SimpleNamespace(**{each: _member(name, each) for each in names})
    return STAND_INS.get(name) or (LateImport(name) if name in SELDOM_USED else __import__(name))


def _member(module: str, name: str) -> Any:
    """Return what `from module import name` gives a private module."""
    if hasattr(STAND_INS.get(module), name):
        return getattr(STAND_INS[module], name)
    if module == "nbgrader":
        return _private(f"{module}.{name}")
    module = HOMES.get(f"{module}.{name}", module)
    if module.startswith(PRIVATE):
        return getattr(_private(module), name)
    if module.startswith(SELDOM_USED):
        return LateImport(module, name)
    return getattr(__import__(module, fromlist=[name]), name)


def _load(module: Callable[[str], ModuleType]) -> SimpleNamespace:
    metadata = module("nbgrader.nbgraderformat.common")
    return SimpleNamespace(
        SchemaTooOldError=metadata.SchemaTooOldError,
        ValidationError=metadata.ValidationError,
        compute_checksum=module("nbgrader.utils").compute_checksum,
        **{s: getattr(module(f"nbgrader.preprocessors.{f}"), s) for s, f in STEP_FILES.items()},
    )


try:
    nbgrader = _load(_private)
except Exception:
    nbgrader = _load(import_module)
