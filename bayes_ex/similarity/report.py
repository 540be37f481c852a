"""The page and the table of a comparison are written here. Both are for staff alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..files import write_whole
from ..lms.table import csv_table
from ..pages.layout import render
from ..pages.questions import questions
from ..terminal import counted
from .comparison import Comparison
from .fingerprints import Fingerprints
from .pairs import SharedAnswer, SimilarPair

MOST_SHOWN = 200  # pairs whose answers are on the page
Pieces = list[tuple[bool, str]]  # a text in order, with whether each piece is shared


@dataclass(frozen=True)
class Cluster:
    """Pairs that are linked through their members. The solution links only those who match it."""

    names: list[str]
    pairs: list[SimilarPair]
    is_solution: bool


class SimilarityReport:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.handout = comparison, comparison.handout
        self.questions = {
            comparison.reader.key(template.name, question.id): question
            for template in comparison.reader.templates
            for question in questions(template)
        }
        self.clusters = self._clusters()

    def write(self, folder: Path) -> tuple[Path, Path]:
        """Write the page and the table into `folder`, and return their paths."""
        assignment = self.comparison.reader.assignment
        page, table = (folder / f"{assignment}-similarity.{end}" for end in ("html", "csv"))
        # Every cluster shows its closest pair before any shows its second.
        ranked = sorted(
            ((rank, pair) for cluster in self.clusters for rank, pair in enumerate(cluster.pairs)),
            key=lambda each: each[0],
        )
        shown = {id(pair) for _, pair in ranked[:MOST_SHOWN]}
        html = render(
            "similarity.html",
            assignment=assignment,
            found=self.comparison,
            report=self,
            shown=lambda cluster: [pair for pair in cluster.pairs if id(pair) in shown],
        )
        write_whole(page, html.encode(errors="replace"))
        header = ["student", "other", "cluster", "score", "questions", "summary"]
        write_whole(table, csv_table(header, self._rows()))
        return page, table

    def _rows(self) -> Iterator[list[str]]:
        for number, cluster in enumerate(self.clusters, 1):
            for pair in cluster.pairs:
                shared = " ".join(answer.question for answer in pair.shared)
                names = pair.student.name, pair.other.name
                yield [*names, str(number), f"{pair.score:.1f}", shared, self.summary(pair)]

    def _clusters(self) -> list[Cluster]:
        solution = self.handout.solution
        public = [pair for pair in self.comparison.pairs if pair.other is solution]
        private = [pair for pair in self.comparison.pairs if pair.other is not solution]
        works = dict.fromkeys(work for pair in private for work in (pair.student, pair.other))
        place = {work: at for at, work in enumerate(works)}
        ends = [place[p.student] for p in private], [place[p.other] for p in private]
        links = coo_array((np.ones(len(private)), ends), (len(works) + 1,) * 2)
        labels = connected_components(links, directed=False)[1]
        groups: dict[int, list[SimilarPair]] = {}
        for pair in private:
            groups.setdefault(labels[place[pair.student]], []).append(pair)
        return [
            Cluster(
                sorted({w.name for p in pairs for w in (p.student, p.other) if w is not solution}),
                pairs,
                pairs is public,
            )
            for pairs in filter(None, [*groups.values(), public])
        ]

    def summary(self, pair: SimilarPair) -> str:
        """Say in plain words how unusual the pair's likeness is."""
        total = counted(len(self.handout.is_code), "answer")
        alone = sum(not answer.others for answer in pair.shared)
        wrong = sum(answer.is_same_wrong for answer in pair.shared)
        said = [f"Alike in {len(pair.shared)} of {total}."]
        if not self._has_third_parties(pair):
            said.append("There is no other work to show how common that is.")
        elif alone:
            said.append(f"In {alone} of them, no other submission comes as close.")
        else:
            said.append("Each is found in other submissions too; it is the sum that stands out.")
        if wrong:
            said.append(f"In {wrong}, both have the same wrong result, which is no listed mistake.")
        return " ".join(said)

    def rarity(self, pair: SimilarPair, answer: SharedAnswer) -> str:
        """Say how unusual it is to share this one answer."""
        if not self._has_third_parties(pair):
            return ""
        others = answer.others
        who = counted(others, "other submission") if others else "No other submission"
        if answer.is_same_wrong:
            return f"{who} {'have' if others > 1 else 'has'} this wrong result."
        return f"{who} {'come' if others > 1 else 'comes'} as close."

    def _has_third_parties(self, pair: SimilarPair) -> bool:
        compared = self.comparison.size + sum(self.comparison.earlier.values())
        return compared > (1 if pair.other is self.handout.solution else 2)

    def marked(self, pair: SimilarPair, question: str) -> list[Pieces]:
        """Cut both answers into the pieces that they share and those that they do not."""
        is_code = self.handout.is_code[question]
        sides = [
            Fingerprints(w.answers[question].text, is_code) for w in (pair.student, pair.other)
        ]
        first, second = (side.substance.keys() | side.surface.keys() for side in sides)
        return [_pieces(side, (first & second) - self.handout.supplied) for side in sides]


def _pieces(answer: Fingerprints, shared: set[int]) -> Pieces:
    is_shared = np.zeros(len(answer.text), bool)
    for start, end in answer.spans(shared):
        is_shared[start:end] = True
    runs = groupby(zip(is_shared.tolist(), answer.text, strict=True), key=lambda each: each[0])
    return [(flag, "".join(letter for _, letter in run)) for flag, run in runs]
