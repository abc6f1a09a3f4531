"""Results kept between runs, under keys that cover everything they were computed from.

The cache is private to its user and never exchanged. Each entry is one file that is renamed into
place and carries a checksum, so runs can share the folder and a damaged entry is just a miss.
"""

import hashlib
import logging
import pickle
import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

T = TypeVar("T")

_log = logging.getLogger(__name__)
_ROOT = Path(__file__).resolve().parent.parent
_IMPORT = re.compile(r"from (mln_bridging[\w.]*) import (\([^)]*\)|.*)")
_CHECKSUM_BYTES = 32


def digest(*parts: object) -> str:
    """A key for values whose `repr` is complete and stable, such as strings, numbers and tuples."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:32]


@cache
def code_version(module: str) -> str:
    """A digest of a module's source and of all the package's source that it imports."""
    seen, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            waiting += _read_module(name)[1]
    return digest(*(_read_module(name)[0] for name in sorted(seen)))


@cache
def _read_module(name: str) -> tuple[str, list[str]]:
    """A module's digest, and the names that it imports, of which some are modules."""
    stem = _ROOT.joinpath(*name.split("."))
    for path in (stem.with_suffix(".py"), stem / "__init__.py"):
        if path.is_file():
            source = path.read_text(encoding="utf-8")
            imported = [
                dotted
                for package, names in _IMPORT.findall(source)
                for dotted in (package, *(f"{package}.{n}" for n in re.findall(r"\w+", names)))
            ]
            return digest(source), imported
    return "", []


@dataclass(frozen=True)
class Cache:
    """Values by kind and key. Without a folder, nothing is kept."""

    folder: Path | None

    def fetch(self, kind: str, key: str, compute: Callable[[], T]) -> T:
        """The value stored under `key`, which is computed and stored if it is not there."""
        value = self.get(kind, key)
        if value is None:
            value = compute()
            self.put(kind, key, value)
        return cast(T, value)

    def get(self, kind: str, key: str) -> Any:
        if self.folder is None:
            return None
        try:
            data = memoryview((self.folder / kind / key).read_bytes())
        except OSError:
            return None
        if data[:_CHECKSUM_BYTES] != _checksum(key, data[_CHECKSUM_BYTES:]):
            return None
        try:
            return pickle.loads(data[_CHECKSUM_BYTES:])
        except (ImportError, AttributeError):  # Written with other versions of the libraries.
            return None

    def put(self, kind: str, key: str, value: object) -> None:
        if self.folder is None:
            return
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        draft = self.folder / kind / f".{uuid.uuid4().hex}"
        try:
            draft.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            draft.write_bytes(_checksum(key, data) + data)
            draft.replace(draft.with_name(key))
        except OSError as fault:
            _log.warning("cannot write to the cache in %s: %s", self.folder, fault.strerror)
            with suppress(OSError):
                draft.unlink()


def _checksum(key: str, data: bytes | memoryview) -> bytes:
    checksum = hashlib.sha256(key.encode())
    checksum.update(data)
    return checksum.digest()
