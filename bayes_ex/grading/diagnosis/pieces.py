"""The pieces of a model answer are ranked by how much they read like a student's code."""

import heapq
from collections.abc import Iterable

from .program import TOKEN

MOST_OFFERED = 8


class Pieces:
    """A long answer asks about the same code many times, so each ranking is kept."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._tokens = {text: set(TOKEN.findall(text)) for text in texts}
        self._ranked: dict[str, list[tuple[float, str]]] = {}

    def nearest(self, text: str) -> list[tuple[float, str]]:
        """Return the `MOST_OFFERED` pieces most like `text`, each with its distance from 0 to 1."""
        if text not in self._ranked:
            ours, apart = set(TOKEN.findall(text)), []
            for piece, theirs in self._tokens.items():
                shared = len(ours & theirs)
                either = len(ours) + len(theirs) - shared
                if piece != text:
                    apart.append(((either - shared) / (either or 1), piece))
            self._ranked[text] = heapq.nsmallest(MOST_OFFERED, apart)
        return self._ranked[text]
