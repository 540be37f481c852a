"""An answer's digest tells whether it has changed since a person marked it.

Writing rests on its own text. Code also rests on all of the student's code that ran before its
check, and on what it may call, apart from cells that provably cannot affect it. Raise
`ANSWER_DIGEST_VERSION` with any change that gives an answer another digest.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import PurePosixPath
from urllib.parse import unquote

from ..digests import digest
from ..notebooks.python_code import WORD, analyse
from ..notebooks.repair import Aligned, AlignedCell
from ..notebooks.template import SourceCell

DEEPEST_IMPORT = 5


def answer_digest(aligned: Aligned, question: SourceCell, files: Mapping[str, bytes] = {}) -> str:
    """Digest an answer. For code, what it rests on follows the digest of its text and a hyphen."""
    places = _answer_places(aligned, question)
    cells = [aligned.cells[index] for index in sorted(places)]
    prose = "\n\n".join(cell.source.strip() for cell in cells if cell.cell_type != "code")
    writing = [(prose, _pictures(cells))]
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    if not code:
        return digest(writing, _files_named(prose, files))
    used = [aligned.cells[index] for index in sorted(_code_used(aligned, question, places))]
    own = [_without_comments(cell.source) for cell in used if cell.is_students]
    named = _files_named("\n".join([prose, *(cell.source for cell in used)]), files)
    return f"{digest(writing, _lines(code))}-{digest(_lines(own), named)}"


def _pictures(cells: Iterable[AlignedCell]) -> dict[str, object]:
    """Gather the pasted pictures by name. One whose name another has taken gets a longer one."""
    found: dict[str, object] = {}
    for cell in cells:
        for name, picture in cell.attachments.items():
            is_taken = found.get(name, picture) != picture
            found[f"{name} {len(found)}" if is_taken else name] = picture
    return found


def _answer_places(aligned: Aligned, question: SourceCell) -> set[int]:
    name, cells = question.grade_id, list(enumerate(aligned.cells))
    places = {*aligned.answers.get(name, ()), *aligned.rivals.get(name, ())}
    if question.is_manual and not question.is_answer:
        places |= _answers_below(aligned, name)
    # Where no answer was found, it may turn up in any of the student's cells.
    if not places or name in aligned.absent:
        return {index for index, cell in cells if cell.is_students}
    if name in aligned.untouched:
        return places | {i for i, c in cells if not c.origin and c.cell_type == question.cell_type}
    return places


def _answers_below(aligned: Aligned, task: str) -> set[int]:
    """Find the answer cells between a task and the next cell that carries points."""
    found, below = set(), False
    for index, cell in enumerate(aligned.cells):
        if cell.origin and (cell.origin.is_check or cell.origin.is_manual):
            below = cell.origin.grade_id == task
        elif below and cell.origin and cell.origin.is_answer:
            found.add(index)
    return found


def _code_used(aligned: Aligned, question: SourceCell, places: set[int]) -> set[int]:
    """Find the code cells that may affect the answer, the instructor's among them."""
    # Another question's self-check runs only on that question's account.
    cells = {
        index: cell
        for index, cell in enumerate(aligned.cells)
        if cell.cell_type == "code"
        and not (cell.origin and cell.origin.keyed not in ("", question.keyed))
    }
    end = max(places | ({aligned.index_of[question.grade_id]} & cells.keys()))
    earlier: defaultdict[str, list[int]] = defaultdict(list)  # cells by the names that they bind
    later: defaultdict[str, list[int]] = defaultdict(list)
    waiting = []
    for index, cell in cells.items():
        code = analyse(cell.source)
        if index <= end:
            for name in code.binds:
                earlier[name].append(index)
            if index in places or not cell.is_students or not _only_defines(cell.source):
                waiting.append(index)
        elif cell.is_students:
            for name in (code.attempts | code.binds).difference(earlier).union(code.functions):
                later[name].append(index)
    used = set()
    while waiting:
        if (index := waiting.pop()) not in used:
            used.add(index)
            code = analyse(cells[index].source)
            # Any word counts, since a name can also be looked up from a string.
            waiting += [i for word in earlier.keys() & code.words for i in earlier.pop(word)]
            # Finding what it reads is slow. Python respells only names that are not ASCII.
            if not (code.words.isdisjoint(later) and code.source.isascii()):
                waiting += [i for name in code.reads for i in later.pop(name, ())]
    return used


@lru_cache(maxsize=512)
def _only_defines(source: str) -> bool:
    """Tell whether a cell can do nothing but bind names, because it calls and changes nothing."""
    code = analyse(source)
    return bool(code.tree and not code.changes and all(map(_is_definition, code.tree.body)))


def _is_definition(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Raise() | ast.Expr(value=ast.Name()):
            return True
        case ast.FunctionDef(decorator_list=[], args=evaluated) | (ast.Assign() as evaluated):
            return ast.Call not in map(type, ast.walk(evaluated))
    return False


@lru_cache(maxsize=512)
def _without_comments(source: str) -> str:
    code = analyse(source)
    if not code.is_valid:
        return source
    return "\n".join(text for text in code.statements if not text.startswith("#"))


def _lines(sources: Iterable[str]) -> str:
    """Join cells so that it does not matter where one ends and the next begins."""
    return "\n".join(filter(None, map(str.rstrip, "\n".join(sources).split("\n"))))


def _files_named(text: str, files: Mapping[str, bytes]) -> dict[str, str]:
    """Digest the pictures, data and modules that the text names, and those that they name."""
    paths = {PurePosixPath(name): data for name, data in files.items()}
    used: dict[str, str] = {}
    for _ in range(DEEPEST_IMPORT if paths else 0):
        words = set(WORD.findall(unquote(text)))
        named = [path for path in paths if str(path) not in used and _is_named(path, words)]
        used |= {str(path): hashlib.sha256(paths[path]).hexdigest() for path in named}
        text = "\n".join(paths[p].decode(errors="replace") for p in named if p.suffix == ".py")
    return dict(sorted(used.items()))


def _is_named(path: PurePosixPath, words: set[str]) -> bool:
    if path.suffix == ".py":
        return not words.isdisjoint((path.stem, *path.parts[:-1]))
    return words.issuperset(WORD.findall(path.name))
