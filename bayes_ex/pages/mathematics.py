"""TeX as MathML, which browsers set without a script or a font of ours."""

import re
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

LONGEST = 3_000
# Macros can expand without end.
DEFINITION = re.compile(r"\\(?:def|let|(?:re)?new(?:command|environment)|DeclareMathOperator)")
ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|eqnarray\*?|gather(?:ed|\*)?)\}")
EQUATION = re.compile(r"\\(?:begin|end)\{equation\*?\}")
PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}  # fewer if a brace is missing
ENTITY = re.compile(r"&amp;(#x[0-9A-Fa-f]{1,6};)")


@lru_cache(maxsize=4096)
def mathml(tex: str, display: bool) -> str:
    """Still to be cleaned. TeX that cannot be set is shown as it was typed."""
    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > LONGEST or DEFINITION.search(tex):
        return as_typed
    try:
        known = ALIGNED.sub(r"\1{align*}", EQUATION.sub("", tex))
        tree = convert_to_element(known, display="block" if display else "inline")
        if any(len(node) != PARTS.get(node.tag, len(node)) for node in tree.iter()):
            return as_typed
        # The converter leaves character references in its text, which saving escapes.
        return ENTITY.sub(r"&\1", tostring(tree, encoding="unicode"))
    except Exception:
        return as_typed
