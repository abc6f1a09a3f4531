"""Where the package's own files lie, and writing that never leaves half a result."""

import os
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from mln_bridging.errors import accessing

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries conf/ and formulas/ inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent


def cache_directory() -> Path:
    """The folder for everything that can be rebuilt. `MLN_BRIDGING_CACHE` moves it."""
    chosen = os.environ.get("MLN_BRIDGING_CACHE")
    return Path(chosen).resolve() if chosen else platformdirs.user_cache_path("mln-bridging")


def write_files(folder: Path, contents: Mapping[str, str | bytes]) -> None:
    """Write files into `folder`. None replaces an earlier one until all are on disk."""
    staging = folder / f".writing-{uuid.uuid4().hex}"
    with accessing(folder):
        staging.mkdir(parents=True)
        try:
            for number, (name, content) in enumerate(contents.items()):
                data = content.encode() if isinstance(content, str) else content
                (staging / str(number)).write_bytes(data)
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                if (folder / name).is_dir():
                    raise IsADirectoryError(f"{name} is a folder, and a file must go there")
            for number, name in enumerate(contents):
                (staging / str(number)).replace(folder / name)
        finally:
            shutil.rmtree(staging)


def write_file(path: Path, content: str | bytes) -> None:
    write_files(path.parent, {path.name: content})


def formula_file(formulas: str) -> Path:
    """The shipped formula file of that name, or else the file at that path."""
    shipped = SHIPPED / "formulas" / f"{formulas}.mln"
    return shipped if formulas.replace("-", "_").isidentifier() else Path(formulas)
