"""All the predicates that a bridging model may use."""

from collections.abc import Mapping

from mln_bridging.predicates import mentions, paper, position, recognition, rich
from mln_bridging.predicates.custom import custom_predicate
from mln_bridging.predicates.neural import guesses
from mln_bridging.predicates.registry import REGISTERED, Predicate

# Importing a module registers its predicates.
_DEFINING_MODULES = (mentions, guesses, paper, position, recognition, rich)


def catalogue(custom: Mapping[str, str | tuple[str, ...]] | None = None) -> dict[str, Predicate]:
    """The built-in predicates, and those that the `predicates` setting defines."""
    own = {name: custom_predicate(name, source) for name, source in (custom or {}).items()}
    return REGISTERED | own
