"""Reads the call of `check` in a keyed question's check cell."""

import ast
from typing import Any

from .course_modules import KIT
from .python_code import analyse


def check_call(code: str) -> ast.Call | None:
    """Return the call of the kit's `check` in a cell's `code`, if there is one."""
    calls = analyse(code).calls
    return next((call for name, call in calls if name in ("check", f"{KIT}.check")), None)


def check_options(code: str, wanted: tuple[str, ...], names: dict[str, Any]) -> dict[str, Any]:
    """Work out those of the call's keyword arguments that are `wanted`, from NumPy and `names`."""
    import numpy as np

    keywords = call.keywords if (call := check_call(code)) else []
    return {
        keyword.arg: eval(ast.unparse(keyword.value), {"np": np, **names})
        for keyword in keywords
        if keyword.arg in wanted
    }
