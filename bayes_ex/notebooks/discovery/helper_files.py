"""A student's helper and data files go beside the notebook when it runs."""

from collections.abc import Iterator
from pathlib import PurePosixPath

DROPPED = {"bayes_kit", ".ipynb_checkpoints"}  # grading brings its own kit


def helper_files(files: dict[str, bytes], notebooks: list[str]) -> dict[str, bytes]:
    """Files in a notebook's folder come first, then those above it or in a zip beside it."""
    folders = [PurePosixPath(notebook).parent for notebook in notebooks]
    paths = {PurePosixPath(name): data for name, data in files.items()}
    paths = {path: data for path, data in paths.items() if DROPPED.isdisjoint(path.parts)}
    placed: dict[PurePosixPath, bytes] = {}
    parents: set[PurePosixPath] = set()
    for _, path, data in sorted(_places(paths, folders), key=lambda place: place[0]):
        # One name cannot be both a file and a folder on disk, though it can in a zip.
        if path not in placed and path not in parents and placed.keys().isdisjoint(path.parents):
            placed[path] = data
            parents.update(path.parents)
    return {str(path): data for path, data in placed.items()}


def _places(
    paths: dict[PurePosixPath, bytes], folders: list[PurePosixPath]
) -> Iterator[tuple[int, PurePosixPath, bytes]]:
    for path, data in paths.items():
        inside = [folder for folder in folders if folder in path.parents]
        near = (
            path.relative_to(max(inside, key=lambda folder: len(folder.parts))) if inside else path
        )
        unzipped = [part for part in near.parts[:-1] if not part.lower().endswith(".zip")]
        rank = (not inside) + (len(unzipped) < len(near.parts) - 1)
        yield rank, PurePosixPath(*unzipped, near.name), data
