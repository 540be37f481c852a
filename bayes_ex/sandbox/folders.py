"""Creates, measures and empties a sandbox's temporary folders."""

import errno
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

FIRST_STAGE, SECOND_STAGE = "first-stage", "second-stage"  # the server's settings, in the root
BLOCK = 4096  # the least that an entry is charged, so that empty files count too


class SandboxFolders:
    def __init__(self, root: Path, shared: Mapping[str, str]) -> None:
        self.root, self.shared = root, shared
        self.library = root / "library"  # a child can read this
        self.warm_home = root / "warm-home"  # HOME as the warm-up left it; no child can reach it
        self.scratch = root / "scratch"  # a child can write here and nowhere else
        self.home = self.scratch / "home"
        self.tmp = self.scratch / "tmp"
        # The working folder lies deep enough for a shared folder's path to stay in the scratch one.
        depth = max((Path(place).parts.count("..") for place in shared), default=0)
        self.work = self.scratch.joinpath(*["work"] * (depth + 1))
        self.log = root / "server.log"

    def fill_scratch(self) -> None:
        """Fill the empty scratch folder for a new child."""
        shutil.copytree(self.warm_home, self.home, symlinks=True)
        self.tmp.mkdir()
        self.work.mkdir(parents=True)
        self.link_shared()

    def link_shared(self) -> None:
        for place, folder in self.shared.items():
            link = Path(os.path.normpath(self.work / place))
            if link.is_relative_to(self.scratch) and not link.exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(folder)

    def clear(self) -> None:
        """Empty the scratch folder. It stays, because Landlock knows it by its inode."""
        for entry in self.scratch.iterdir():
            remove(entry)

    def bytes_used(self, enough: float) -> float:
        """Return the size of the scratch folder, counting no further than `enough`."""
        total, waiting = 0, [str(self.scratch)]
        while waiting and total <= enough:
            try:
                with os.scandir(waiting.pop()) as entries:
                    for entry in entries:
                        total += _charge(entry)
                        if entry.is_dir(follow_symlinks=False):
                            waiting.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue  # removed while we looked
            except OSError:
                return float("inf")  # unreadable, or nested too deep: it could hold anything
        return total


def _charge(entry: os.DirEntry[str]) -> int:
    try:
        return max(entry.stat(follow_symlinks=False).st_blocks * 512, BLOCK)
    except FileNotFoundError:
        return 0


def remove(path: Path) -> None:
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except (OSError, RecursionError):  # folders made unreadable, or too deep for shutil
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, path], capture_output=True, check=False)


def write_files(
    folder: Path,
    files: Mapping[str, bytes],
    write: Callable[[Path, bytes], object] = Path.write_bytes,
) -> None:
    """Write files under `folder`, leaving out those whose names cannot be there."""
    for name, content in files.items():
        path = folder / name
        if ".." in path.parts[len(folder.parts) :] or not path.is_relative_to(folder):
            continue
        try:
            if any(map(Path.is_symlink, (path, *path.parents[: name.count("/")]))):
                continue  # it would land in a shared folder
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path, content)
        except (ValueError, RecursionError):
            continue
        except OSError as error:
            if error.errno not in (errno.ENAMETOOLONG, errno.EEXIST, errno.EISDIR, errno.ENOTDIR):
                raise


def read_files(folder: Path, room: int) -> dict[str, bytes]:
    """Return the ordinary files under `folder` that fit in `room` bytes, the smallest first."""
    paths = (p for p in folder.rglob("*") if p.is_file() and not p.is_symlink())
    files = {}
    for size, path in sorted((p.stat().st_size, p) for p in paths if "__pycache__" not in p.parts):
        if (room := room - max(size, BLOCK)) < 0:
            break
        files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files
