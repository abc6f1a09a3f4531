"""Finds the characters of a typed text that format it, as Markdown's do, and are no words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

_FENCE = re.compile(r"(?<![^\r\n\ufeff]) {0,3}(?:`{3,}|~{3,})[\w+-]*[ \t]*(?![^\r\n])")
# An address has no space, and a sign that tells it from a remark, as in "[the roof](again)".
_LINK = re.compile(
    r"(?P<open>!?\[)[^\[\]]{0,300}+"
    r"""(?P<close>\]\((?=[^\s()]{0,99}[/.#:])(?:[^\s()]|\(\w*\)){1,500}+(?: "[^"]{0,200}")?\))"""
)
_TASK_BOX = re.compile(r"(?<![^\r\n\ufeff])[ \t]*+[-*+] (\[[ xX]\])(?= )")
_NOTE_MARK = re.compile(r"(?<=[^\s\\\[])\[(?:\^?\d{1,3}|citation needed)\](?!\()")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_EMPHASIS = re.compile(r"[*_`]+")
_BLANK_LINE = re.compile(r"(?:\r\n?+|\n)[ \t]*+[\r\n]")
_FULL_STOP = re.compile(r"[a-z][.!?]\s")
_LONGEST_EMPHASIS, _LONGEST_STRETCH = 4, 2_000


def find_markup(text: str) -> set[int]:
    """The positions of code blocks, emphasis, links' addresses, footnote marks and the like.

    >>> text = "A **red** [roof](roof.html).[1]"
    >>> "".join(text[n] for n in range(len(text)) if n not in find_markup(text))
    'A red roof.'
    """
    spans = chain(
        _code_blocks(text),
        _links(text),
        _emphasis(text),
        (box.span(1) for box in _TASK_BOX.finditer(text)),
        (code.span() for code in _TERMINAL_COLOUR.finditer(text)),
        (mark.span() for mark in _NOTE_MARK.finditer(text)),
    )
    return {position for span in spans for position in range(*span)}


def _code_blocks(text: str) -> Iterator[tuple[int, int]]:
    # Tildes also rule off sections of prose, and a text wholly inside a fence was pasted with it.
    fences = list(_FENCE.finditer(text))
    yield from (fence.span() for fence in fences)
    ticks = [fence for fence in fences if "`" in fence[0]]
    for opening, closing in zip(ticks[::2], ticks[1::2], strict=False):
        if len(ticks) > 2 or (text[: opening.start()] + text[closing.end() :]).strip("\ufeff \r\n"):
            yield opening.end(), closing.start()


def _links(text: str) -> Iterator[tuple[int, int]]:
    for link in _LINK.finditer(text):
        is_image = link["open"] == "!["
        yield from [link.span()] if is_image else [link.span("open"), link.span("close")]


def _emphasis(text: str) -> Iterator[tuple[int, int]]:
    """Marks in pairs, at the edges of words. Those in `2*3`, `a_b` and `*Him left.` are text."""
    opened: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for run in _EMPHASIS.finditer(text):
        start, end = run.span()
        before, after = (
            side.strip("\ufeff") or " " for side in (text[start - 1 : start], text[end : end + 1])
        )
        if (before.isalnum() and after.isalnum()) or end - start > _LONGEST_EMPHASIS:
            continue
        waiting = opened["".join(sorted(run[0]))]
        if waiting and not (before.isspace() or after.isalnum()):
            first = waiting.pop()
            if _may_be_emphasised(text, first[1], start):
                yield from (first, (start, end))
        elif not (after.isspace() or before.isalnum()):
            waiting.append((start, end))


def _may_be_emphasised(text: str, start: int, end: int) -> bool:
    """It stays in its paragraph. If it has several sentences, it does not stop at a `5*`."""
    if end - start > _LONGEST_STRETCH or _BLANK_LINE.search(text, start, end):
        return False
    return not (
        text[end - 1].isalnum()
        and text[end : end + 2] == "* "
        and _FULL_STOP.search(text, start, end)
    )
