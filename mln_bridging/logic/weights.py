"""The weights of a program's soft formulas."""

from collections.abc import Iterable, Iterator, Mapping

WeightKey = tuple[str, tuple[str, ...]]


class Weights(Mapping[WeightKey, float]):
    """Maps a label and the constants of its `+x` variables, if it has any, to a weight.

    For a formula with `+x` variables, `(label, ())` is the weight of unlisted constants.

    >>> Weights({("f7", ()): 1.2, ("kind", ("Org",)): -0.5})["f7", ()]
    1.2
    """

    def __init__(
        self, weights: Mapping[WeightKey, float] | Iterable[tuple[WeightKey, float]] = ()
    ) -> None:
        given: dict[WeightKey, float] = dict(weights)
        self._weights = {key: float(weight) for key, weight in given.items()}

    def __getitem__(self, key: WeightKey) -> float:
        return self._weights[key]

    def __iter__(self) -> Iterator[WeightKey]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __repr__(self) -> str:
        return f"Weights({self._weights!r})"
