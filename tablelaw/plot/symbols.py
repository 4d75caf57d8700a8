"""The paper's symbols, typeset."""

import re

_SYMBOL = re.compile(r"\b(?:([Jq])_(o|D|s|bin)|[ABHLPTUt])\b")


def typeset(text: str) -> str:
    """For matplotlib. Only our own words go through it, never a user's.

    >>> typeset("least J_o")
    'least $J_{o}$'
    """
    return _SYMBOL.sub(lambda m: f"${m[1]}_{{{m[2]}}}$" if m[1] else f"${m[0]}$", text)
