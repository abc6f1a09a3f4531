"""A bridging model's formulas: loaded against the built-in predicates, and cut to the job."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from mln_bridging.errors import LogicError, Place, SettingError, suggest
from mln_bridging.files import formula_file
from mln_bridging.logic import Declaration, Program, load_program, parse_program
from mln_bridging.predicates.catalogue import catalogue
from mln_bridging.predicates.registry import Predicate
from mln_bridging.settings import Settings

LINK, SIBLING, ANAPHOR = "isBridging", "hasSameAntecedent", "isAnaphor"
BIAS, BONUS = "recognitionBias", "anaphorBonus"


def model_program(settings: Settings) -> Program:
    """The formulas of the settings' file, less those for the other task and those left out."""
    program = whole_program(settings)
    other_task = "given" if settings.recognition.enabled else "recognition"
    unused = {f.label for f in program.formulas if (f.group or "").startswith(other_task)}
    program = program.without(unused | set(labels_of(program, settings.model.without)))
    if settings.recognition.enabled and ANAPHOR in program.predicates:
        # The bonus is 0 in training. The resolver sets it when it decides.
        text = f"{BIAS} [1 * b]: {BONUS}(m, b) => {ANAPHOR}(m)"
        bias = parse_program(text, builtins=_builtins(settings))
        kept = (formula for formula in program.formulas if formula.label != BIAS)
        program = replace(program, formulas=(*kept, *bias.formulas))
    return program


def whole_program(settings: Settings) -> Program:
    if settings.model.formulas is None:
        remedy = "Give a .mln file as the model."
        raise SettingError("a Markov logic model needs formulas", remedy)
    path = formula_file(settings.model.formulas)
    return _checked(load_program(path, builtins=_builtins(settings)), settings, str(path))


def recorded_program(text: str, file: str, settings: Settings) -> Program:
    """The formulas that a saved model or a result holds."""
    return _checked(parse_program(text, file=file, builtins=_builtins(settings)), settings, file)


def labels_of(program: Program, names: Iterable[str]) -> list[str]:
    """The labels of the formulas that have one of the names as their label or group."""
    wanted = set(names)
    known = {name for f in program.formulas for name in (f.label, f.group) if name}
    for name in sorted(wanted - known):
        raise SettingError(f"there is no formula or group {name}", suggest(name, known))
    return [f.label for f in program.formulas if wanted & {f.label, f.group}]


def unknown_constants(program: Program, known: Mapping[str, Predicate]) -> list[LogicError]:
    """Constants that the built-in predicates never produce, such as a misspelt class."""
    closed = {p.declaration.types[-1]: p.constants for p in known.values() if p.constants}
    return [
        LogicError(f"no {kind} is called {name}", suggest(name, closed[kind]), formula.place)
        for formula in program.formulas
        for kind, name in sorted(formula.constants)
        if kind in closed and name not in closed[kind]
    ]


def _builtins(settings: Settings) -> list[Declaration]:
    return [predicate.declaration for predicate in catalogue(settings.predicates).values()]


def _checked(program: Program, settings: Settings, file: str) -> Program:
    known = catalogue(settings.predicates)
    if LINK not in program.predicates:
        remedy = "Start from a model: mln-bridging formulas copy mln2 mine.mln"
        raise LogicError(f"no formula mentions {LINK}, so this is no model", remedy, Place(file))
    for formula in program.formulas:
        for name in sorted(formula.predicates - known.keys() - program.hidden):
            raise LogicError(
                f"nothing says where {name} is true",
                f"Define it with --set predicates.{name}=WORDS.txt or =FILE.py:FUNCTION.",
                formula.place,
            )
    return program
