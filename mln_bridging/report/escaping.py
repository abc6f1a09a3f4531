"""Making users' words harmless wherever they are shown."""

import re

# Control characters other than tab and newline, and those that reverse the text's direction.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would obey.

    >>> print(printable("\x1b[31mroof"))
    \x1b[31mroof
    """
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
