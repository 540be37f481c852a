"""ILIAS and many scripts write an archive with a folder for each student."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..gradebook.students import FOLDER, key
from .system import Person, Row, System, Upload, present
from .table import Table


class StudentFolders(System):
    name = "a folder for each student"
    pattern = re.compile(r"(?i)/[^/]+\.(ipynb|zip)$")  # work that is inside a folder
    returning = "It has a folder for each student, under the name that theirs had."

    def uploads(self, files: Mapping[str, Path], known_ids: set[str]) -> dict[str, Upload]:
        wrapper, uploads = self._wrapper(files), {}
        for path in files:
            folder, _, name = path.removeprefix(wrapper).partition("/")
            if name and path.startswith(wrapper) and (lms_id := key(FOLDER, folder)):
                person = Person(lms_id, keys=present(lms_id, key("login", folder)), ids=(folder,))
                uploads[path] = Upload(person, name, reply=f"{wrapper}{folder}/")
        return uploads

    def students(self, paths: Iterable[str]) -> set[str]:
        """Return the folders that hold work. One alone is not told from a wrapper, so is none."""
        work = [path for path in paths if self.pattern.search(path)]
        wrapper = self._wrapper(work)
        inside = (path.removeprefix(wrapper).partition("/") for path in work)
        found = {folder for folder, _, name in inside if name}
        return found if len(found) > 1 else set()

    def _wrapper(self, paths: Iterable[str]) -> str:
        """Return the start of the path that all students' folders share."""
        folders = [
            posixpath.dirname(path).lstrip("/") for path in paths if self.pattern.search(path)
        ]
        shared = posixpath.commonpath(folders) if folders else ""
        return shared and f"{shared}/"

    def wrote(self, table: Table) -> bool:
        return False

    def rows(self, table: Table) -> Iterator[Row]:
        return iter(())


FOLDERS = StudentFolders()
