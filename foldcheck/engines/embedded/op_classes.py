"""The `fold` and patterns of an op class, held to what the protocol asks of a hook."""

from functools import partial, wraps
from typing import Any, NamedTuple

from foldcheck.engines.embedded.rewriter import Rewriter
from foldcheck.engines.embedded.rules import Answer, Rule, as_results
from foldcheck.engines.embedded.timing import in_time
from foldcheck.ir import Operation, print_operation
from foldcheck.protocol.constants import Adaptor
from foldcheck.protocol.results import ProtocolError
from foldcheck.semantics.fields import segment_sizes
from foldcheck.semantics.op import Op

_WATCHED_PRODUCERS = 16


def fold_of(op_class: type[Op]) -> list[Rule]:
    return [partial(_fold, op_class)] if hasattr(op_class, "fold") else []


def patterns_of(op_class: type[Op]) -> list[Rule]:
    """The methods whose names start with `pattern`, in the order of their definition."""
    members = {name: item for base in op_class.__mro__[::-1] for name, item in vars(base).items()}
    methods = [item for name, item in members.items() if name.startswith("pattern")]
    return [wraps(m)(partial(_pattern, op_class, m)) for m in methods if callable(m)]


def _fold(op_class: Any, op: Operation, constants: Adaptor) -> Answer:
    fields, start = op_class.operand_fields, 0
    places: dict[str, int | slice | None] = {}
    for field, size in zip(fields, segment_sizes(fields, len(op.operands), op), strict=True):
        single = start if size else None
        places[field.name] = slice(start, start + size) if field.count == "variadic" else single
        start += size
    return _watched(op_class(op), op_class.fold, constants.named(places))


def _pattern(op_class: type[Op], method: Rule, op: Operation, rewriter: Rewriter) -> Answer:
    return _watched(op_class(op), method, rewriter)


class _State(NamedTuple):
    name: str
    operands: list[object]
    attributes: dict[str, object]
    results: list[object]
    regions: str


def _state(op: Operation) -> _State:
    results: list[object] = [(value, value.type) for value in op.results]
    regions = print_operation(op) if op.regions else ""
    return _State(op.name, list(op.operands), dict(op.attributes), results, regions)


def _watched(instance: Op, method: Rule, argument: Adaptor | Rewriter) -> Answer:
    """With no parents or use lists in the IR, a hook can reach only the op and its producers."""
    op, is_fold = instance.operation, isinstance(argument, Adaptor)
    near = [op]
    for user in near:
        owners = dict.fromkeys(value.owner for value in user.operands)
        near += [owner for owner in owners if owner and owner not in near]
        del near[_WATCHED_PRODUCERS:]
    for each in near:
        # The input program shares the mapping, and a hook may well change it in place.
        each.attributes = dict(each.attributes)
    before = list(map(_state, near))
    results = as_results(op, in_time(method, instance, argument))
    after = list(map(_state, near))
    who = f"the {'fold' if is_fold else 'pattern'} of {before[0].name}"
    if before != after and not results.succeeded:
        raise ProtocolError("result-failure-is-pure", f"{who} changed the IR and then failed")
    if (before[0].name, before[0].results) != (after[0].name, after[0].results):
        raise ProtocolError("result-in-place-is-local", f"{who} changed the op's name or results")
    if is_fold and before[1:] != after[1:]:
        raise ProtocolError("result-in-place-is-local", f"{who} changed another op")
    if is_fold and before[0] != after[0] and not results.in_place:
        reason = f"{who} changed the op and did not say so; add in_place=True"
        raise ProtocolError("result-in-place-is-reported", reason)
    return results if results.succeeded else None
