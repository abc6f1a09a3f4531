"""The abstract syntax of formulas. `str` of any node is text that parses back to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from mln_bridging.errors import Place

NAME = r"[^\W\d](?:[\w']|-(?!>))*"
NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
STRING = r'"(?:[^"\\\n]|\\.)*"'
NUMERIC_TYPES = ("int", "real")

_BARE = re.compile(rf"(?!(?:EXISTS?|FORALL|Exist|Forall)$){NAME}|{NUMBER}")
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


def quote(name: str) -> str:
    """A constant as it is written in a file.

    >>> print(quote("Org"), quote("-2.5"), quote("roof"))
    Org -2.5 "roof"
    """
    if _BARE.fullmatch(name) and not name[0].islower():
        return name
    return '"' + name.translate(str.maketrans(_ESCAPES)) + '"'


def unquote(text: str) -> str:
    if not text.startswith('"'):
        return text
    return re.sub(r"\\.", lambda escape: _UNESCAPES.get(escape[0], escape[0]), text[1:-1])


def is_number(name: str) -> bool:
    return re.fullmatch(NUMBER, name) is not None and abs(float(name)) < float("inf")


def format_number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def format_atom(predicate: str, arguments: tuple[str, ...]) -> str:
    return f"{predicate}({', '.join(map(quote, arguments))})"


@dataclass(frozen=True)
class Variable:
    """`mark` is "+" for a weight per constant, or "!" for exactly one."""

    name: str
    mark: str = ""
    place: Place | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return self.name + "!" if self.mark == "!" else self.mark + self.name


@dataclass(frozen=True)
class Constant:
    name: str
    place: Place | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return quote(self.name)


Term = Variable | Constant


class Node:
    """A formula or a part of one."""

    @property
    def children(self) -> tuple["Node", ...]:
        return ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return ()

    @property
    def binds(self) -> tuple[str, ...]:
        return ()

    @cached_property
    def free(self) -> frozenset[str]:
        """The variables that no quantifier inside this node binds."""
        inner = frozenset[str]().union(*(child.free for child in self.children))
        own = {term.name for term in self.terms if isinstance(term, Variable)}
        return inner.difference(self.binds) | own

    @cached_property
    def predicates(self) -> frozenset[str]:
        return frozenset(node.predicate for node in self.walk() if isinstance(node, Atom))

    def walk(self) -> Iterator["Node"]:
        """This node and all inside it, in reading order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)


@dataclass(frozen=True)
class Atom(Node):
    predicate: str
    arguments: tuple[Term, ...]
    starred: bool = False
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.arguments

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The distinct variables, in order."""
        return tuple(dict.fromkeys(t.name for t in self.arguments if isinstance(t, Variable)))

    @cached_property
    def shape(self) -> tuple[int | str, ...]:
        """For each argument, its variable's number or its constant's name."""
        return tuple(
            self.variables.index(term.name) if isinstance(term, Variable) else term.name
            for term in self.arguments
        )

    def __str__(self) -> str:
        return f"{'*' * self.starred}{self.predicate}({', '.join(map(str, self.arguments))})"


@dataclass(frozen=True)
class Comparison(Node):
    left: Term
    operator: str
    right: Term

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.left, self.right

    def __str__(self) -> str:
        return f"{self.left} {self.operator} {self.right}"


@dataclass(frozen=True)
class Connective(Node):
    parts: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.parts


class Not(Connective):
    def __str__(self) -> str:
        return "!" + _bracket(self.parts[0], unless=(Atom, Not))


class And(Connective):
    def __str__(self) -> str:
        return " ^ ".join(_bracket(part, unless=_SIMPLE) for part in self.parts)


class Or(Connective):
    def __str__(self) -> str:
        return " v ".join(_bracket(part, unless=_SIMPLE) for part in self.parts)


class Implies(Connective):
    def __str__(self) -> str:
        left = _bracket(self.parts[0], unless=(*_SIMPLE, And, Or))
        return f"{left} => {_bracket(self.parts[1], unless=(*_SIMPLE, And, Or, Quantified))}"


class Iff(Connective):
    def __str__(self) -> str:
        left = _bracket(self.parts[0], unless=(*_SIMPLE, And, Or))
        return f"{left} <=> {_bracket(self.parts[1], unless=(*_SIMPLE, And, Or, Quantified))}"


@dataclass(frozen=True)
class Binder(Node):
    variables: tuple[Variable, ...]
    body: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.body,)

    @property
    def binds(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)


@dataclass(frozen=True)
class Quantified(Binder):
    quantifier: str

    def __str__(self) -> str:
        return f"{self.quantifier} {', '.join(self.binds)} {_bracket(self.body, (Atom, Not))}"


@dataclass(frozen=True)
class Count(Binder):
    """`|variables : body| operator bound`."""

    operator: str
    bound: Term

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.bound,)

    def __str__(self) -> str:
        return f"|{', '.join(self.binds)} : {self.body}| {self.operator} {self.bound}"


_SIMPLE = (Atom, Comparison, Count, Not)


def _bracket(node: Node, unless: tuple[type[Node], ...]) -> str:
    return str(node) if isinstance(node, unless) else f"({node})"
