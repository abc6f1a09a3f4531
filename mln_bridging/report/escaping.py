"""Making users' words harmless wherever they are shown."""

import html
import re
import unicodedata

# Control characters other than tab and newline, and those that reverse the text's direction.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # A row that starts with one of these would be read as an argument of the line break before it.
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_LATEX_PRINTS = re.compile("[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿœŒłŁčČšŠžŽ\u2013\u2014\u2018\u2019\u201c\u201d]")


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would obey.

    >>> print(printable("\x1b[31mroof"))
    \x1b[31mroof
    """
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def for_spreadsheet(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell.

    >>> for_spreadsheet("=1+1"), for_spreadsheet("the roof")
    ("'=1+1", 'the roof')
    """
    line = one_line(text)
    is_live = unicodedata.normalize("NFKC", line.lstrip('"')[:1]) in ("=", "+", "-", "@")
    return "'" + line if is_live else line


def for_markdown(text: str) -> str:
    r"""
    >>> print(for_markdown("<b>a|b</b>"))
    &lt;b&gt;a\|b&lt;/b&gt;
    """
    marked = re.sub(r"[\\`*_\[\]|~$#!@]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text))
    return html.escape(marked, quote=False)


def for_latex(text: str) -> str:
    r"""
    >>> print(for_latex(r"50% of \input{x}"))
    50\% of \textbackslash{}input\{x\}
    """
    return "".join(map(_latex_character, unicodedata.normalize("NFC", one_line(text))))


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    # pdfLaTeX stops at a character that its default fonts lack, so those are spelt out.
    return character if _LATEX_PRINTS.match(character) else f"(U+{ord(character):04X})"
