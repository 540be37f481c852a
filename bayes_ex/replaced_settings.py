"""A later line of the configuration can replace a deadline unnoticed, so that is refused."""

import ast
from collections.abc import Iterator
from pathlib import Path

from traitlets.config import Config

from .errors import UserError

TARGET = "BayesEx.assignments"


def refuse_replaced(path: Path, config: Config) -> None:
    """Refuse a configuration file that writes a setting which the `config` from it lacks."""
    loaded = config.get("BayesEx", {}).get("assignments", {})
    if not isinstance(loaded, dict):
        return
    for statement in ast.parse(path.read_bytes()).body:
        for name, setting, row in _written(statement):
            if isinstance(loaded.get(name, {}), dict) and setting not in loaded.get(name, {}):
                raise UserError(
                    f"{path.name} sets {setting!r} for {name} on line {row}, and a later line "
                    f"drops it. Keep one c.{TARGET}, with one entry for each assignment."
                )


def _written(statement: ast.stmt) -> Iterator[tuple[object, object, int]]:
    """Yield the assignment, the name and the line of each setting that a statement spells out."""
    match statement:
        case ast.Assign([target], ast.Dict() as value) if _is_target(target):
            entries = list(zip(value.keys, value.values, strict=True))
        case ast.Assign([ast.Subscript(target, name)], value) if _is_target(target):
            entries = [(name, value)]
        case _:
            return
    for key, settings in entries:
        if isinstance(key, ast.Constant) and isinstance(settings, ast.Dict):
            named = (each for each in settings.keys if isinstance(each, ast.Constant))
            yield from ((key.value, each.value, each.lineno) for each in named)


def _is_target(node: ast.expr) -> bool:
    return ast.unparse(node).endswith(f".{TARGET}")
