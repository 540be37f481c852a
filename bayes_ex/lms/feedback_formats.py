"""Feedback pages become other kinds of file for Canvas, which chooses the file's name itself."""

import json
import re
from collections.abc import Callable, Mapping

from ..archives import zipped

Pages = Mapping[str, bytes]  # by the name of the notebook
MAIN = re.compile(r"<main>.*</main>", re.DOTALL)
# Without a kernel's name, Jupyter asks for one before it shows anything.
METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def as_notebook(pages: Pages) -> bytes:
    """Return a notebook with a Markdown cell for each page, and no code."""
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": _markdown(page.decode())}
        for page in pages.values()
    ]
    return json.dumps(
        {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 4}
    ).encode()


def _markdown(page: str) -> str:
    """Return the page's body as one block of HTML that Jupyter shows without our styles."""
    body = main[0] if (main := MAIN.search(page)) else page
    body = re.sub(r"<(/?)(?:main|header|nav)\b", r"<\1div", body)
    # Jupyter drops MathML's tags, and typesets whatever stands between dollars.
    body = body.replace("$", "<span>&#36;</span>")
    body = re.sub(r'<math\b[^>]*alttext="([^"]*)".*?</math>', _tex, body, flags=re.DOTALL)
    return body.replace("\n", "&#10;")  # an empty line would end the block


def _tex(math: re.Match[str]) -> str:
    return "$" + " ".join(math[1].replace("&amp;", "&").split()) + "$"


def as_zip(pages: Pages) -> bytes:
    return zipped({f"{notebook}-feedback.html": page for notebook, page in pages.items()})


# In order of preference, where a student handed in several files.
FORMATS: dict[str, Callable[[Pages], bytes]] = {".ipynb": as_notebook, ".zip": as_zip}
