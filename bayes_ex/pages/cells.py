"""Cells and their outputs are rendered as safe HTML, whether or not they were sanitised."""

import re
from collections.abc import Iterable, Mapping
from html import unescape
from typing import Any

from markupsafe import Markup

from .html_filter import clean, printable, verbatim
from .markup import code, markdown
from .pictures import Picture, Pictures, data_url, decode, from_bytes, joined

Cell = Mapping[str, Any]

LONGEST_OUTPUT = 20_000  # characters of text that are shown
SHOWS_SOMETHING = re.compile(r"<img |(?:^|>)\s*[^<\s]")


def cells(items: Iterable[Cell]) -> Markup:
    pictures = Pictures()
    return Markup("").join(cell(each, pictures) for each in items)


def cell(content: Cell, pictures: Pictures | None = None) -> Markup:
    pictures = pictures or Pictures()
    source = joined(content["source"])
    if content["cell_type"] == "code":
        outputs = "".join(_output(each, pictures) for each in content.get("outputs", ()))
        html = code(source) + Markup(outputs)
    elif content["cell_type"] == "markdown":
        pictures.attachments = content.get("attachments") or {}
        html = Markup('<div class="prose">{}</div>').format(markdown(source, pictures))
    else:
        html = Markup(verbatim(unescape(source)))
    return Markup('<div class="cell">{}</div>').format(html)


def _output(output: Cell, pictures: Pictures) -> str:
    if output["output_type"] == "error":
        lines = output.get("traceback") or [f"{output.get('ename')}: {output.get('evalue')}"]
        return _text("\n".join(map(printable, lines)), "error")
    if output["output_type"] == "stream":
        return _text(printable(output["text"]), "stderr" if output["name"] == "stderr" else "")
    data = output.get("data", {})
    if picture := plot(data):
        return f'<div class="output plot"><img alt="A plot" src="{data_url(picture)}"></div>'
    if html := formatted(data, pictures):
        return f'<div class="output prose">{html}</div>'
    return _text(printable(data.get("text/plain", "")), "")


def _text(text: str, kind: str) -> str:
    if (cut := len(text) - LONGEST_OUTPUT) > 0:
        half = LONGEST_OUTPUT // 2
        text = f"{text[:half]}\n[{cut:,} characters are not shown]\n{text[-half:]}"
    return f'<div class="output {kind}">{verbatim(text.rstrip())}</div>' if text.strip() else ""


def plot(data: Mapping[str, Any]) -> Picture | None:
    """Return the picture in an output's data, if it has one."""
    for media_type in ("image/png", "image/jpeg", "image/gif", "image/webp"):
        if picture := decode(data.get(media_type, "")):
            return picture
    return from_bytes(printable(data.get("image/svg+xml", "")).encode())


def formatted(data: Mapping[str, Any], pictures: Pictures) -> str:
    """Render an output's HTML, Markdown or formula, or return "" if it was all script."""
    html = clean(printable(data["text/html"]), pictures) if "text/html" in data else None
    if html and SHOWS_SOMETHING.search(html):
        return html
    source = data.get("text/markdown") or data.get("text/latex")
    return str(markdown(printable(source), pictures)) if source else ""
