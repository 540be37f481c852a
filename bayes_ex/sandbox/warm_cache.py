"""What a warm-up leaves in its home, such as compiled code, is kept for its next run.

The store is written before any submission is read, and confined code cannot reach it.
"""

import hashlib
import os
import shutil
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .folders import remove


@contextmanager
def kept_cache(folder: Path, store: Path, warm_up: str) -> Iterator[None]:
    """Fill `folder` from `store` before `warm_up` runs, and store it again if it has grown."""
    name = hashlib.sha256(f"{sys.prefix} {warm_up}".encode()).hexdigest()[:16]
    archive = store / f"warm-up-{name}.tar"
    try:
        with tarfile.open(archive, "r:") as kept:
            kept.extractall(folder, filter="data")
    except (OSError, tarfile.TarError):
        remove(folder)
    before = set(folder.rglob("*"))
    yield
    if set(folder.rglob("*")) - before:
        with suppress(OSError):  # a read-only home only costs time
            store.mkdir(parents=True, exist_ok=True)
            part = store / f"{os.getpid()}.part"
            with tarfile.open(part, "w") as fresh:
                fresh.add(folder, ".")
            part.replace(archive)


@contextmanager
def kept_fonts(store: Path) -> Iterator[None]:
    """Keep matplotlib's list of fonts, since finding them can take seconds."""
    folder = Path(os.environ["MPLCONFIGDIR"])
    folder.mkdir()
    with suppress(OSError):
        for kept in store.glob("fontlist-*.json"):
            shutil.copy(kept, folder)
    yield
    with suppress(OSError):
        for made in folder.glob("fontlist-*.json"):
            if not (store / made.name).exists():
                store.mkdir(parents=True, exist_ok=True)
                Path(shutil.copy(made, store / f"{os.getpid()}.part")).replace(store / made.name)
