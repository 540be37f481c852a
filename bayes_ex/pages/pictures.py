"""The pictures that Markdown refers to become data URLs, which need no file and no network."""

import base64
import binascii
import posixpath
import re
from collections.abc import Mapping
from itertools import islice
from typing import Any
from urllib.parse import unquote

MOST_BYTES = 20_000_000  # shown in one notebook, however often each picture is repeated

DATA = re.compile(r"data:image/[\w.+-]{1,20};base64,([A-Za-z0-9+/=]+)")
SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    # Browsers run no script and fetch nothing for an SVG that is the source of an <img>.
    "image/svg+xml": re.compile(rb".{0,2000}<svg", re.DOTALL),
}

Picture = tuple[str, str]  # its media type and its base64


def from_bytes(content: bytes) -> Picture | None:
    """Recognise a picture by its first bytes, whatever type it claims to have."""
    for media_type, signature in SIGNATURES.items():
        if signature.match(content):
            return media_type, base64.b64encode(content).decode()
    return None


def joined(text: Any) -> str:
    """Return a notebook's text, which may be stored as a list of lines."""
    return text if isinstance(text, str) else "".join(text)


def decode(encoded: Any) -> Picture | None:
    try:
        return from_bytes(base64.b64decode(joined(encoded)))
    except (binascii.Error, TypeError, ValueError):
        return None


def data_url(picture: Picture) -> str:
    return "data:{};base64,{}".format(*picture)


class Pictures:
    """This finds a notebook's pictures in the files beside it and in a cell's attachments."""

    def __init__(self, files: Mapping[str, bytes] = {}) -> None:
        self.files = files
        self.attachments: Mapping[str, Any] = {}
        self.budget = MOST_BYTES

    def find(self, source: str) -> Picture | None:
        if inline := DATA.fullmatch(source):
            return self._decode(inline[1])
        for name in (source, unquote(source)):
            bundle = self.attachments.get(name.removeprefix("attachment:"))
            if name.startswith("attachment:") and isinstance(bundle, dict):
                versions = islice(bundle.values(), len(SIGNATURES))
                return next(filter(None, map(self._decode, versions)), None)
            if content := self.files.get(posixpath.normpath(name)):
                return from_bytes(content) if self._affords(len(content)) else None
        return None

    def _decode(self, encoded: Any) -> Picture | None:
        affordable = self.budget > 0 and self._affords(len(str(encoded)))
        return decode(encoded) if affordable else None

    def _affords(self, size: int) -> bool:
        self.budget -= size
        return self.budget >= 0
