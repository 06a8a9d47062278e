"""The grammar as Hypothesis strategies."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument, Unsatisfiable

from foldcheck.dialects import AnyType, Discard, Draw, Op
from foldcheck.errors import suggestion
from foldcheck.ir import Attribute, Operation, Program, Type, parse_type
from foldcheck.ir.single_ops import Subject, as_program
from foldcheck.protocol.engine import Engine
from foldcheck.semantics import registry
from foldcheck.semantics.constraints import Wanted, as_constraint
from foldcheck.semantics.custom_types import CustomType, declared
from foldcheck.strategies.argument_values import draw_arguments
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.constant_values import draw_constant, has_constants
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar

_T = TypeVar("_T")
Target = str | type[Op]


class HypothesisDraw(Draw):
    """A `SeededDraw` that follows its `choices` makes the same decisions."""

    def __init__(self, draw: st.DrawFn) -> None:
        self.draw = draw
        self.choices: list[int] = []

    def below(self, limit: int) -> int:
        if limit <= 1:
            return 0
        self.choices.append(self.draw(st.integers(0, limit - 1)))
        return self.choices[-1]

    def chance(self, probability: float) -> bool:
        happens = self.draw(st.integers(0, 19)) >= 20 * (1 - probability)
        self.choices.append(-1 if happens else 0)
        return happens


def drawn(make: Callable[[HypothesisDraw], _T]) -> st.SearchStrategy[_T]:
    """What `make` builds when Hypothesis makes its decisions."""

    @st.composite
    def strategy(draw: st.DrawFn) -> _T:
        try:
            return make(HypothesisDraw(draw))
        except Discard:
            hypothesis.reject()

    return strategy()


def sample(grammar: Grammar, count: int, seed: int) -> list[tuple[Program, list[int]]]:
    """Up to `count` programs that Hypothesis draws, each with the choices that make it again."""
    found = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate],
    )
    @hypothesis.given(drawn(lambda draw: (grammar.program(draw), draw.choices)))
    def collect(example: tuple[Program, list[int]]) -> None:
        found.append(example)

    with suppress(Unsatisfiable):
        collect()
    return found


def types(within: Wanted = AnyType) -> st.SearchStrategy[Type]:
    """Types of a set such as `foldcheck.IntLike`."""
    grammar = Grammar([])
    return drawn(lambda draw: as_constraint(within).draw(FunctionBuilder(grammar, draw)))


def constants(type: Type | CustomType | str) -> st.SearchStrategy[Attribute]:
    """Constants of one type, such as `"vector<4xi8>"`, with its edge values first."""
    type = type.type if isinstance(type, CustomType) else type
    parsed = parse_type(type) if isinstance(type, str) else type
    if not isinstance(parsed, Type):
        raise InvalidArgument("constants takes one type; for a set, types(set).flatmap(constants)")
    if not has_constants(parsed):
        advice = "; declare a ConstantOp that gives it" if declared(parsed.element) else ""
        raise InvalidArgument(f"type={type} has no constants{advice}")
    return drawn(lambda draw: draw_constant(draw, parsed))


def programs(*targets: Target, engine: Engine | None = None) -> st.SearchStrategy[Program]:
    """Well-typed functions of dialects, op names or op classes; of `arith` if none is given."""
    return drawn(_grammar(targets, engine).program)


class DrawnOperation(Operation):
    """Hypothesis shows it as the function that it stands for."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(as_program(self))


def ops(*targets: Target, engine: Engine | None = None) -> st.SearchStrategy[Operation]:
    """Single ops, whose operands are arguments and constants."""
    grammar = _grammar(targets, engine)

    def one(draw: Draw) -> Operation:
        op = draw.pick(grammar.ops).generate(FunctionBuilder(grammar, draw))
        op.__class__ = DrawnOperation
        return op

    return drawn(one)


def arguments(subject: Subject, *, poison: bool = False) -> st.SearchStrategy[tuple[Any, ...]]:
    """What to run a program or an op on: `run(subject, *arguments)`."""
    types = as_program(subject).type.inputs
    return drawn(lambda draw: draw_arguments(draw, types, poison))


def _grammar(targets: Sequence[Target], engine: Engine | None) -> Grammar:
    classes = [cls for target in targets or ["arith"] for cls in _classes(target)]
    if engine is not None:
        known = engine.known_ops([cls.name for cls in classes])
        classes = [cls for cls in classes if cls.name in known]
    if not any(can_generate(cls) for cls in classes):
        raise InvalidArgument(f"targets={targets} has no op that can be generated")
    return Grammar(classes) if engine is None else Grammar.for_engine(classes, engine)


def _classes(target: Target) -> list[type[Op]]:
    if not isinstance(target, str):
        return [target]
    op = registry.lookup(target)
    found = [op] if op else registry.all_ops(target)
    if not found:
        known = [*registry.dialect_names(), *(cls.name for cls in registry.all_ops())]
        raise InvalidArgument(f"{target!r} is no dialect or op{suggestion(target, known)}")
    return found
