"""Keeps matplotlib's list of fonts between runs, since finding them can take seconds."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


def load_fonts(cache: Path) -> None:
    folder = Path(os.environ["MPLCONFIGDIR"])
    folder.mkdir()
    with suppress(OSError):
        for kept in cache.glob("fontlist-*.json"):
            shutil.copy(kept, folder)
    import matplotlib.font_manager  # noqa: F401

    with suppress(OSError):  # a read-only home only costs time
        for made in folder.glob("fontlist-*.json"):
            if not (cache / made.name).exists():
                cache.mkdir(parents=True, exist_ok=True)
                Path(shutil.copy(made, cache / f"{os.getpid()}.part")).replace(cache / made.name)
