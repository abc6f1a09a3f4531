"""Type checking: every predicate is known, and every variable has one type and a finite range."""

from collections.abc import Iterator, Mapping
from typing import NoReturn

from mln_bridging.errors import LogicError, Place, UnknownPredicateError, suggest
from mln_bridging.logic.normal import generated, negate, normalize, rename_apart
from mln_bridging.logic.program import Declaration, Formula
from mln_bridging.logic.syntax import (
    NUMERIC_TYPES,
    Atom,
    Binder,
    Comparison,
    Constant,
    Count,
    Term,
    Variable,
    is_number,
)

_ALCHEMY_INTERNAL = ("greaterThan", "lessThan", "greaterThanEq", "lessThanEq", "substr")


def check_number(name: str, kind: str, place: Place | None) -> None:
    """Refuse a constant that cannot stand where the built-in type `kind` is wanted."""
    if not is_number(name) or (kind == "int" and not float(name).is_integer()):
        wanted = "a whole number" if kind == "int" else "a number"
        cause = f"{name[:40]} is not {wanted}, and this argument has type {kind}"
        raise LogicError(cause, f"Write {wanted}, or change the declaration.", place)


def find_declaration(
    name: str, arity: int, declarations: Mapping[str, Declaration], place: Place | None
) -> Declaration:
    if (declaration := declarations.get(name)) is None:
        if name in _ALCHEMY_INTERNAL:
            cause = f"Alchemy's internal predicate {name} is not supported"
            raise LogicError(cause, "Compare numbers with <, <=, > and >=.", place)
        remedy = suggest(name, declarations) if declarations else "Declare it in the program."
        raise UnknownPredicateError(f"unknown predicate {name}", remedy, place)
    if arity != (wanted := len(declaration.types)):
        cause = f"{name} takes {wanted} argument{'s' * (wanted != 1)}, not {arity}"
        raise LogicError(cause, f"It is declared as {declaration}.", place)
    return declaration


class Typing:
    """Checks a formula. `body` is its normal form, and `types` gives each variable's type."""

    def __init__(
        self, formula: Formula, declarations: Mapping[str, Declaration], numeric: frozenset[str]
    ) -> None:
        self._formula, self._declarations, self._numeric = formula, declarations, numeric
        self.types: dict[str, str] = {}
        self.constants: set[tuple[str, str]] = set()
        renamed = rename_apart(formula.body)
        self._nodes = list(renamed.walk())
        for node in self._nodes:
            if isinstance(node, Atom):
                self._check_atom(node)
        comparisons = [node for node in self._nodes if isinstance(node, Comparison)]
        self._spread_types(comparisons)
        for variable in self._variables():
            if variable.name not in self.types:
                remedy = "Use it as an argument of a predicate, or check its spelling."
                self._refuse(variable, "is in no atom, so it has no type", remedy)
        for comparison in comparisons:
            self._check_comparison(comparison)
        for node in self._nodes:
            if isinstance(node, Count):
                self._require_number(node.bound)
        self.body = normalize(renamed)
        self._check_ranges()
        self._check_weight()

    def _variables(self) -> Iterator[Variable]:
        for node in self._nodes:
            yield from (term for term in node.terms if isinstance(term, Variable))
            yield from node.variables if isinstance(node, Binder) else ()

    def _refuse(self, term: Term, cause: str, remedy: str) -> NoReturn:
        name = term.name.partition("#")[0] if isinstance(term, Variable) else str(term)
        raise LogicError(f"{name} {cause}", remedy, term.place or self._formula.place)

    def _check_atom(self, atom: Atom) -> None:
        arity = len(atom.arguments)
        declaration = find_declaration(atom.predicate, arity, self._declarations, atom.place)
        for term, kind in zip(atom.arguments, declaration.types, strict=True):
            if isinstance(term, Constant):
                if kind in NUMERIC_TYPES:
                    check_number(term.name, kind, term.place)
                self.constants.add((kind, term.name))
                continue
            known = self.types.setdefault(term.name, kind)
            if known != kind and not {known, kind} <= set(NUMERIC_TYPES):
                remedy = f"Use another variable, or check the order of arguments in {declaration}."
                self._refuse(term, f"has type {kind} here, but type {known} before", remedy)
            if term.mark == "!":
                remedy = "Put the ! in the declaration, or count: |y : P(x, y)| = 1."
                self._refuse(term, "is marked ! inside a formula", remedy)
            if term.mark == "+" and "#" in term.name:
                self._refuse(term, "is quantified and cannot be marked +", "Remove the +.")

    def _spread_types(self, comparisons: list[Comparison]) -> None:
        for _ in comparisons:
            before = len(self.types)
            for node in comparisons:
                for one, other in (node.terms, node.terms[::-1]):
                    if isinstance(one, Variable) and (kind := self._type(other)):
                        self.types.setdefault(one.name, kind)
            if len(self.types) == before:
                break

    def _type(self, term: Term) -> str | None:
        return self.types.get(term.name) if isinstance(term, Variable) else None

    def _is_numeric(self, term: Term) -> bool:
        if isinstance(term, Constant):
            return is_number(term.name)
        return self.types[term.name] in self._numeric

    def _require_number(self, term: Term) -> None:
        if isinstance(term, Constant) and not is_number(term.name):
            self._refuse(term, "is not a number", "Write a number here.")
        if not self._is_numeric(term):
            remedy = "Use int, real, or a type declared as numbers, like day = {1, ..., 7}."
            self._refuse(term, f"has type {self._type(term)}, and a number is needed", remedy)

    def _check_comparison(self, node: Comparison) -> None:
        kinds = [kind for term in node.terms if (kind := self._type(term))]
        if node.operator not in ("=", "!=") or any(kind in self._numeric for kind in kinds):
            for term in node.terms:
                self._require_number(term)
        elif len(set(kinds)) == 2:
            cause = f"has type {kinds[1]} and is compared with type {kinds[0]}"
            self._refuse(node.right, cause, "Compare values of one type.")
        elif kinds:
            self.constants |= {(kinds[0], t.name) for t in node.terms if isinstance(t, Constant)}

    def _check_ranges(self) -> None:
        """Numbers have no domain to run through, so true atoms must supply them."""
        supplied = generated(negate(self.body))
        if not self._formula.is_hard:
            supplied |= generated(self.body)
        for node in self.body.walk():
            if isinstance(node, Count):
                supplied |= generated(node.body).intersection(node.binds)
        for variable in self._variables():
            if self.types[variable.name] in NUMERIC_TYPES and variable.name not in supplied:
                remedy = "Take it from an observed atom in a condition: Size(x, d) ^ d > 2 => ..."
                self._refuse(variable, "could be any number", remedy)

    def _check_weight(self) -> None:
        if (weight := self._formula.weight) and weight.scale:
            if weight.scale not in self.body.free:
                cause = "scales the weight, but is no free variable of the formula"
                self._refuse(Variable(weight.scale), cause, "Name a number that an atom supplies.")
            self._require_number(Variable(weight.scale))


def numeric_types(domains: Mapping[str, tuple[str, ...]]) -> frozenset[str]:
    """The built-in numeric types, and those declared as lists of numbers."""
    listed = (kind for kind, names in domains.items() if names and all(map(is_number, names)))
    return frozenset((*NUMERIC_TYPES, *listed))
