"""Which files a child may read."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

PACKAGE = Path(__file__).parents[2]

# Not all of a prefix: nbgrader's exchange is in /usr/local/share, and a course may be in /usr/src.
UNDER_A_PREFIX = (
    "bin",
    "sbin",
    "lib",
    "lib32",
    "lib64",
    "libexec",
    "include",
    "pyvenv.cfg",
    "*-conda-*",
    "share/fonts",
    "share/locale",
    "share/zoneinfo",
)
SYSTEM = (
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/fonts",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
)


def our_own() -> list[Path]:
    """Every copy of this package within reach, and the checkout of any that is in one."""
    copies = {PACKAGE, *(Path(entry, PACKAGE.name) for entry in sys.path)}
    packages = [copy.resolve() for copy in copies if copy.is_dir()]
    holders = [package.parent for package in packages]
    checkouts = [holder for holder in holders if (holder / "pyproject.toml").exists()]
    return packages + [checkout for checkout in checkouts if checkout not in _installed()]


def importable(hidden: Sequence[Path]) -> list[str]:
    """The entries of sys.path that a child keeps. A venv may well be inside a hidden folder."""
    installed = _installed()
    return [
        entry
        for entry in sys.path
        if (path := Path(entry).resolve()) in installed or not _inside(path, hidden)
    ]


def readable(hidden: Sequence[Path]) -> Iterator[Path]:
    """Files and whole folders to allow. Landlock cannot deny, so these go around the hidden."""
    prefixes = {"/", "/usr", "/usr/local", sys.prefix, sys.base_prefix}
    roots = [
        path for prefix in prefixes for name in UNDER_A_PREFIX for path in Path(prefix).glob(name)
    ]
    linked = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    roots += [Path(path) for path in linked if path and not _inside(Path(path).resolve(), hidden)]
    roots += map(Path, (*SYSTEM, *sys.path))
    for root in {root.resolve() for root in roots if os.access(root, os.F_OK)}:
        yield from _around(root, hidden)


def _around(path: Path, hidden: Sequence[Path]) -> Iterator[Path]:
    below = [folder for folder in hidden if folder.is_relative_to(path)]
    if not below:
        yield path
    elif path not in below:
        for entry in path.iterdir():
            if not entry.is_symlink():  # a link is as readable as its target
                yield from _around(entry, below)


def _installed() -> set[Path]:
    standard = Path(sysconfig.get_path("stdlib"))
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return {Path(folder).resolve() for folder in (*folders, standard, standard / "lib-dynload")}


def _inside(path: Path, folders: Sequence[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
