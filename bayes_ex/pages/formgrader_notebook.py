"""An executed notebook is sanitised for the formgrader, which trusts every part of it.

Markdown parsers disagree about what is code, mathematics or HTML. So a cell stays Markdown only if
it holds nothing that any parser could take for HTML or a link. Any other is rendered and cleaned
here, and stored as one line of HTML, which they all pass on untouched.
"""

import re
from collections.abc import Mapping
from html import escape, unescape
from typing import Any

from .cells import Cell, formatted, plot
from .html_filter import printable, verbatim
from .markup import RENDERED, markdown, parsing_cost
from .pictures import Pictures, data_url, joined

MOST_MARKUP = 200_000  # characters in a notebook; what follows them is shown as it was typed
LONGEST_KEPT = 4_000  # the formgrader's parser is slow on some longer texts

# MathJax commands that link, load, restyle, redefine or draw outside their place.
COMMAND = re.compile(
    r"\\(?=href|require|style|class|cssId|bbox|unicode|mmlToken|label|def|let|(?:re)?new"
    r"|color|[Rr]ule|raise|lower|move|[lr]lap|m?kern|[hm]skip|smash)"
)
MAY_BE_MARKUP = re.compile(
    rf"""<[A-Za-z/!?] | <\S*@ | \]\( | \]: | &\#?\w+; | ``` | ~~~ | {COMMAND.pattern}
    | [*_~]{{4}} | (?:[>*+-]\s*){{8}}
    # A heading's text becomes an id, which could be that of a score's box. Theirs have no colon.
    | \#(?!.*:) | ^[\s>]*[=-]+\s*$""",
    re.VERBOSE | re.MULTILINE,
)
IMAGE = re.compile(r"(?<!\\)!\[([\w .,-]{0,200})\]\(([^\s()<>]+)\)")
IDENTIFIER = re.compile(r"[A-Za-z0-9_-]+")
ONE_LINE = str.maketrans({"\n": "&#10;", "[": "&#91;", "$": "&#36;"})


def sanitise(notebook: Mapping[str, Any], files: Mapping[str, bytes]) -> dict[str, Any]:
    """Return a safe copy with the same cells in order, and the pictures from `files` embedded."""
    sanitiser = Sanitiser(files)
    return {
        "cells": [sanitiser.cell(cell) for cell in notebook["cells"]],
        "metadata": _metadata(notebook.get("metadata", {})),
        "nbformat": 4,
        "nbformat_minor": 5,
    }


class Sanitiser:
    """A sanitiser cleans the cells of one notebook, within one budget for parsing."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.pictures = Pictures(files)
        self.budget = MOST_MARKUP
        self.ids: set[str] = set()

    def cell(self, cell: Cell) -> dict[str, Any]:
        source = joined(cell.get("source", ""))
        attachments = cell.get("attachments")
        self.pictures.attachments = attachments if isinstance(attachments, dict) else {}
        inert = {"id": self._id(cell.get("id")), "metadata": _cell_metadata(cell)}
        if cell["cell_type"] == "markdown":
            return inert | {"cell_type": "markdown"} | self._markdown(printable(source))
        if cell["cell_type"] != "code":
            text = escape(unescape(printable(source)), quote=False)
            return inert | {"cell_type": "raw", "source": _disable_tex_commands(printable(text))}
        return inert | {
            "cell_type": "code",
            "source": source.encode(errors="replace").decode(),  # half a character cannot be sent
            "execution_count": _count(cell),
            "outputs": [self._output(output) for output in cell.get("outputs", ())],
        }

    def _id(self, given: object) -> str:
        name = given if isinstance(given, str) else ""
        number = len(self.ids)
        while not IDENTIFIER.fullmatch(name) or len(name) > 64 or name in self.ids:
            name, number = f"cell-{number}", number + 1
        self.ids.add(name)
        return name

    def _affords(self, size: int) -> bool:
        if size > self.budget:
            return False
        self.budget -= size
        return True

    def _markdown(self, source: str) -> dict[str, Any]:
        if not self._affords(parsing_cost(source)):
            return {"source": _one_line(verbatim(source))}
        return self._plain_markdown(source) or {
            "source": _one_line(str(markdown(source, self.pictures)))
        }

    def _plain_markdown(self, source: str) -> dict[str, Any] | None:
        """Return the cell as Markdown, or None if a parser might find HTML or a link in it."""
        words = IMAGE.sub("", source)
        if len(words) > LONGEST_KEPT or MAY_BE_MARKUP.search(words):
            return None
        attachments: dict[str, dict[str, str]] = {}

        def attach(image: re.Match[str]) -> str:
            picture = self.pictures.find(image[2])
            name = f"picture-{len(attachments) + 1}"
            attachments[name] = dict([picture] if picture else [])
            return f"![{image[1]}](attachment:{name})"

        kept = {"source": IMAGE.sub(attach, source)}
        if not all(attachments.values()):
            return None
        return kept | {"attachments": attachments} if attachments else kept

    def _output(self, output: Cell) -> dict[str, Any]:
        kind = output.get("output_type")
        if kind == "stream":
            name = "stderr" if output.get("name") == "stderr" else "stdout"
            return {"output_type": kind, "name": name, "text": printable(output.get("text", ""))}
        if kind == "error":
            return {
                "output_type": kind,
                "ename": printable(output.get("ename", "")),
                "evalue": printable(output.get("evalue", "")),
                "traceback": [printable(line) for line in output.get("traceback", ())],
            }
        shown = {"data": self._data(output.get("data", {})), "metadata": {}}
        if kind == "execute_result":
            return shown | {"output_type": kind, "execution_count": _count(output)}
        return shown | {"output_type": "display_data"}

    def _data(self, data: Mapping[str, Any]) -> dict[str, str]:
        text = {"text/plain": printable(data.get("text/plain", "(interactive output, not shown)"))}
        if picture := plot(data):
            if picture[0] in ("image/png", "image/jpeg"):
                return text | dict([picture])
            return text | {"text/html": f'<img alt="A plot" src="{data_url(picture)}">'}
        html, *parsed = (
            printable(data.get(f"text/{t}", "")) for t in ("html", "markdown", "latex")
        )
        affordable = self._affords(html.count("<") + sum(map(parsing_cost, parsed)))
        html = formatted(data, self.pictures) if affordable else ""
        return text | {"text/html": _disable_tex_commands(html)} if html else text


def _one_line(html: str) -> str:
    return f"{RENDERED}{_disable_tex_commands(html).translate(ONE_LINE)}</div>"


def _disable_tex_commands(text: str) -> str:
    """Put an invisible joiner after the backslash of each unsafe MathJax command."""
    return COMMAND.sub("\\\\\u2060", text)


def _count(node: Cell) -> int | None:
    count = node.get("execution_count")
    return count if type(count) is int and count >= 0 else None


def _cell_metadata(cell: Cell) -> dict[str, Any]:
    marks = cell.get("metadata", {}).get("nbgrader")
    # The formgrader writes the id into its page as it is.
    if isinstance(marks, dict) and IDENTIFIER.fullmatch(str(marks.get("grade_id", "none"))):
        return {"nbgrader": dict(marks)}
    return {}


def _metadata(metadata: Mapping[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    if isinstance(kernel := metadata.get("kernelspec"), dict):
        names = {key: printable(kernel.get(key, "python3")) for key in ("name", "display_name")}
        kept["kernelspec"] = names | {"language": "python"}
    return kept
