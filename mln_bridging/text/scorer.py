"""Small networks that score a list of named features. experiments/text_train.py makes them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mln_bridging.errors import Place, SettingError, accessing

SCORERS = Path(__file__).parent / "scorers"
_VERSION = 1

Features = list[str]


@dataclass(frozen=True, eq=False)
class Scorer:
    """One hidden layer: the features' vectors are summed, rectified and multiplied by `output`."""

    rows: dict[str, int]
    vectors: NDArray[np.float32]
    output: NDArray[np.float32]

    def scores(self, options: Sequence[Features]) -> NDArray[np.float32]:
        """A row of scores for each option. Unknown features count for nothing."""
        rows = self.rows
        hidden = np.empty((len(options), self.vectors.shape[1]), np.float32)
        for n, features in enumerate(options):
            hidden[n] = self.vectors[[rows[name] for name in features if name in rows]].sum(axis=0)
        return np.maximum(hidden, 0) @ self.output

    def to_bytes(self) -> bytes:
        scale = np.abs(self.vectors).max() / 127
        file = io.BytesIO()
        np.savez_compressed(
            file,
            version=_VERSION,
            features=np.frombuffer("\0".join(self.rows).encode(), np.uint8),
            vectors=np.round(self.vectors / scale).astype(np.int8),
            output=self.output * scale,
        )
        return file.getvalue()


@cache
def load_scorer(name: str) -> Scorer:
    path = SCORERS / f"{name}.npz"
    with accessing(path, SettingError), np.load(path) as stored:
        if stored["version"] > _VERSION:
            cause = (
                f"this scorer has format {stored['version']}, and {_VERSION} is the newest known"
            )
            raise SettingError(cause, "Reinstall mln-bridging.", Place(str(path)))
        features = stored["features"].tobytes().decode().split("\0")
        rows = {feature: row for row, feature in enumerate(features)}
        return Scorer(rows, stored["vectors"].astype(np.float32), stored["output"])


def bucket(number: int) -> int:
    """Small numbers as they are, and larger ones by powers of two.

    >>> [bucket(number) for number in (0, 3, 4, 7, 8, 100)]
    [0, 3, 4, 4, 8, 64]
    """
    return number if number < 4 else 1 << min(number, 256).bit_length() - 1
