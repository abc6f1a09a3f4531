"""Mistakes that a user can mend. The command line prints them and exits with status 2."""

import difflib
import errno
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

DISK_FULL = (
    "the disk is full",
    "Free some space, or write to another disk. `mln-bridging cache --clear` empties the cache.",
)
"""A cause and its remedy."""
_ENDLESS_WORD = re.compile(r"(\S{300})\S+")


@dataclass(frozen=True)
class Place:
    """Where a mistake is. Lines and columns count from 1; `text` is the line itself."""

    file: str
    line: int | None = None
    column: int | None = None
    text: str | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def excerpt(self, width: int = 100) -> list[str]:
        """The stretch of the line around the mistake, with a caret under its column."""
        if not self.text:
            return []
        offset = (self.column or 1) - 1
        start = max(0, offset - width + 20)
        shown = "    " + self.text[start : start + width].replace("\t", " ")
        return [shown, "    " + " " * (offset - start) + "^"] if self.column else [shown]


class BridgingError(Exception):
    """The root of every error that is the input's fault: a cause, a remedy and often a place.

    >>> len(str(BridgingError("there is no part " + "9" * 5000)))
    320
    """

    def __init__(self, cause: str, remedy: str = "", place: Place | None = None) -> None:
        super().__init__(cause, remedy, place)
        self.cause, self.remedy, self.place = cause, remedy, place

    def __str__(self) -> str:
        cause = _ENDLESS_WORD.sub(r"\1...", self.cause)
        lines = [f"{self.place}: {cause}", *self.place.excerpt()] if self.place else [cause]
        return "\n".join([*lines, self.remedy] if self.remedy else lines)


class CorpusError(BridgingError):
    """A corpus cannot be found, read or used for the job."""


class LogicError(BridgingError):
    """A formula or evidence file is malformed, ill-typed, too large or contradictory."""


class UnknownPredicateError(LogicError):
    """A formula or an atom names a predicate that nothing declares."""


class SettingError(BridgingError):
    """A setting, a model or something that either needs is unknown, invalid or missing."""


def suggest(name: str, choices: Iterable[str]) -> str:
    """A remedy for an unknown name.

    >>> suggest("mnl2", ["mln2", "recency"])
    'Did you mean mln2?'
    >>> suggest("best", ["mln2", "recency"])
    'Choose from: mln2, recency.'
    """
    known = sorted(choices)
    if near := difflib.get_close_matches(name[:100], known, n=1):
        return f"Did you mean {near[0]}?"
    return f"Choose from: {', '.join(known[:30])}{', ...' if len(known) > 30 else '.'}"


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "link"), counted(1200, "link")
    ('1 link', '1,200 links')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str], most: int = 20) -> str:
    """
    >>> listed("abc"), listed("abcd", most=3)
    ('a, b and c', 'a, b and 2 more')
    """
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def is_disk_full(fault: BaseException) -> bool:
    """Whether the system or SQLite has found no room, on the disk or in the user's quota."""
    by_system = isinstance(fault, OSError) and fault.errno in (errno.ENOSPC, errno.EDQUOT)
    return by_system or getattr(fault, "sqlite_errorname", "") == "SQLITE_FULL"


@contextmanager
def accessing(
    path: str | os.PathLike[str], error: type[BridgingError] = BridgingError
) -> Iterator[None]:
    """Report a failure to open, read or write `path` as the user's mistake."""
    try:
        yield
    except OSError as fault:
        if is_disk_full(fault):
            raise error(*DISK_FULL, Place(str(path))) from fault
        cause = (fault.strerror or str(fault)).lower()
        raise error(cause, "Check the path and its permissions.", Place(str(path))) from fault
