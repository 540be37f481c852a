"""A course's configuration is loaded as nbgrader loads it, but without importing nbgrader."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import JSONFileConfigLoader, LazyConfigValue, PyFileConfigLoader

from .errors import UserError
from .replaced_settings import refuse_replaced

LOADERS = {".py": PyFileConfigLoader, ".json": JSONFileConfigLoader}  # the later one wins
# What `append`, `extend` and `update` start from, for the settings that we read ourselves.
DEFAULTS: dict[tuple[str, str], Any] = {
    ("CourseDirectory", "ignore"): [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
    ("Autograde", "exclude_overwriting"): {},
    ("BayesEx", "assignments"): {},
    ("BayesEx", "shared_folders"): [],
}
RELEASE_SECTIONS = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "IncludeHeaderFooter")
STEP_BASES = ("NbConvertBase", "Preprocessor", "NbGraderPreprocessor")  # every step inherits these
EXPORTERS = ("Exporter", "NotebookExporter")
# A section can also be set for one converter or exporter, as in c.Autograde.Execute.timeout.
NESTED = {
    "GenerateAssignment": (*RELEASE_SECTIONS, *EXPORTERS),
    **dict.fromkeys(EXPORTERS, RELEASE_SECTIONS),
    "Autograde": ("Execute", "ExecutePreprocessor", "AssignLatePenalties", "LateSubmissionPlugin"),
}


def load_config(folder: Path) -> Config:
    """Merge the files that nbgrader would read if it were started in `folder`."""
    config = Config()
    with _importable(folder):
        for name in ("jupyter_config", "nbgrader_config"):
            for place in [*map(Path, reversed(jupyter_config_path())), folder]:
                _merge(config, place / name)
        root = folder / config.CourseDirectory.get("root", "")
        if root.resolve() != folder.resolve():
            _merge(config, root / "nbgrader_config")
            config.CourseDirectory.root = str(root.resolve())
    return config


def settle(config: Config) -> None:
    """Give each setting that we read its plain value, under its usual name."""
    for converter, sections in NESTED.items():
        for section in config[converter].keys() & sections:
            config[section].merge(config[converter][section])
    for (section, name), default in DEFAULTS.items():
        value = config[section].get(name, default)
        config[section][name] = (
            value.get_value(default) if isinstance(value, LazyConfigValue) else value
        )


def _merge(config: Config, stem: Path) -> None:
    for suffix, loader in LOADERS.items():
        if (path := stem.with_suffix(suffix)).is_file():
            try:
                loaded = _renamed(loader(str(path.resolve())).load_config())
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise UserError(f"{path} fails with {cause}. Fix it.") from error
            if suffix == ".py":
                refuse_replaced(path, loaded)
            config.merge(loaded)


def _renamed(config: Config) -> Config:
    """nbgrader still honours the names that the course's folders had in its early releases."""
    for name, value in config.NbGrader.items():
        if name.endswith(("_directory", "_structure")) or name in ("course_id", "db_url", "ignore"):
            config.CourseDirectory["root" if name == "course_directory" else name] = value
    if "course_id" in config.Exchange:
        config.CourseDirectory.course_id = config.Exchange.pop("course_id")
    return config


@contextmanager
def _importable(folder: Path) -> Iterator[None]:
    """Let a configuration import the modules beside it, and leave no bytecode among them."""
    place, before = str(folder.resolve()), sys.dont_write_bytecode
    sys.path.insert(0, place)
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path.remove(place)
        sys.dont_write_bytecode = before
