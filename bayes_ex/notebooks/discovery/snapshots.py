"""A snapshot holds a submission's bytes, which are read only once."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from ... import archives
from ...archives import Refused
from ...digests import encoded

RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # written by nbgrader's exchange


@dataclass(frozen=True)
class Snapshot:
    files: dict[str, bytes]
    refused: tuple[Refused, ...] = ()
    receipts: dict[str, bytes] = field(default_factory=dict)
    chosen: tuple[str, ...] = ()  # the paths that a person chose among rival notebooks

    @property
    def digest(self) -> str:
        """Changes when the student's work does."""
        digest = hashlib.sha256(encoded([(r.name, r.reason) for r in self.refused]))
        for name, data in sorted(self.files.items()):
            digest.update(encoded((name, len(data))))
            digest.update(data)
        return digest.hexdigest()


def snapshot(folder: Path) -> Snapshot:
    """Read `submitted/<student>/<assignment>`. Neither of the last two may be a link."""
    for path in (folder.parent, folder):
        if path.is_symlink():
            return Snapshot({}, (Refused(path.name, "is a link"),))
    if not folder.is_dir():
        return Snapshot({}, (Refused(folder.name, "is not a folder"),))
    contents = archives.read(folder)
    files = dict(contents.files)
    receipts = {name: files.pop(name) for name in RECEIPTS if name in files}
    return Snapshot(files, contents.refused, receipts)
