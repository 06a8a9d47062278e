"""Runs one function on concrete arguments."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from foldcheck.errors import FoldcheckError, Unsupported
from foldcheck.ir import FloatType, MemRefType, Program, ShapedType, Type
from foldcheck.ir.modules import index_width
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refinement import decider_for, small_value
from foldcheck.semantics.behaviour import Behaviour, behaviour_of
from foldcheck.semantics.execution import Execution
from foldcheck.semantics.loop_plans import LoopPlan, Method
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.run import Stance
from foldcheck.semantics.scenario import THOROUGH, Meanings, Options, Scenario
from foldcheck.terms import Datum, Lane, Shaped, forget
from foldcheck.terms.data import constant_lane, poison_lane
from foldcheck.terms.shaped import position


class Outcome(NamedTuple):
    """`results` are written as `run` takes arguments, with unsigned bits.

    There are none if the run is `undefined`. With `has_choices`, other runs may give others.
    """

    undefined: bool
    results: tuple[Any, ...]
    has_choices: bool = False


def run(program: Program, *arguments: Any, meanings: Meanings | None = None) -> Outcome:
    """Runs `program` under the reference readings, at a `vscale` of 1, with every choice 0.

    A scalar is its bits as an `int`, a Python `float` for a float type, a pair for a complex
    number, or `None` for poison. A vector or tensor is nested lists of those.
    """
    types = program.type.inputs
    if len(arguments) != len(types):
        raise FoldcheckError(f"@{program.name} takes {len(types)} arguments, not {len(arguments)}")
    forget()
    scenario = Scenario(
        Options(meanings=meanings),
        partial(small_value, decider=decider_for(THOROUGH)),
        index_width=index_width(program.function),
        loops=LoopPlan(Method.CONCRETE),
    )
    given = [_datum(value, type) for value, type in zip(arguments, types, strict=True)]
    ran, witness = (
        behaviour_of(Execution(program, scenario, Stance(is_concrete=True)), given),
        Witness(),
    )
    if witness.value(ran.undefined):
        return Outcome(True, ())
    results = tuple(_plain(ran, datum, witness) for datum in ran.results)
    for condition, reason in ran.run.record.cuts:
        if witness.value(condition):
            raise Unsupported(reason.text)
    return Outcome(False, results if witness.value(ran.returns) else (), witness.has_met("choice"))


def _datum(value: Any, type: Type) -> Datum:
    if isinstance(type, MemRefType):
        raise FoldcheckError("run takes no memref; allocate and fill it inside the function")
    if not isinstance(type, ShapedType):
        return _lane(value, type)
    shape, inner = [], value
    for extent in type.shape:
        if not isinstance(inner, list) or extent not in (None, len(inner)):
            raise FoldcheckError(f"{value!r} does not have the shape of {type}")
        shape.append(len(inner))
        inner = inner[0] if inner else []
    lanes = [_lane(item, type.element) for item in _flat(value)]
    return Shaped.of(shape, lanes or [poison_lane(type.element)])


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _flat(item)
    else:
        yield value


def _lane(value: Any, type: Type) -> Lane:
    if value is None:
        return poison_lane(type)
    if isinstance(value, float) and isinstance(type, FloatType):
        value = type.format.encode(value)
    return constant_lane(type, value)


def _plain(ran: Behaviour, datum: Any, witness: Witness, at: tuple[int, ...] = ()) -> Any:
    if isinstance(datum, MemRef):
        datum = ran.run.memory.contents(ran.run, datum)
    if isinstance(datum, Shaped):
        if len(at) < len(datum.shape):
            extent = witness.value(datum.shape[len(at)])
            return [_plain(ran, datum, witness, (*at, n)) for n in range(extent)]
        datum = datum.at(position(at))
    parts = [None if witness.value(bad) else witness.value(bits) for bits, bad in datum.parts()]
    return parts[0] if len(parts) == 1 else tuple(parts)
