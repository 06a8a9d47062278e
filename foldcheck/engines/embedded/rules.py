"""How the modules in `folds/` declare folds, patterns, traits and planted faults.

A fold takes `(op, constants)` and creates nothing. A pattern takes `(op, rewriter)` and may create
ops. Either returns an `Answer`. The rules of one op are tried in the order of their declaration,
until one does not return `None`.

    @fold("arith.andi")
    @planted("and-one", "and(x, 1) becomes x at every width", only_i1=False)
    def and_one(op, constants, only_i1=True): ...

Under its fault, the function is called with the keyword arguments of `planted`. Where `planted`
has none, the function is wrong as it stands: it runs only under its fault, ahead of the others.
"""

import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial, wraps
from typing import Any, NamedTuple, TypeVar

from foldcheck.ir import I1, Attribute, Operation, Value
from foldcheck.protocol.constants import Constant, number_attr
from foldcheck.protocol.results import FAILURE, IN_PLACE, KEEP, FoldResults, ProtocolError, Slot

Answer = FoldResults | Value | Attribute | Constant | int | float | None
"""`None`, `IN_PLACE`, a `FoldResults`, or for an op with one result what would fill its slot."""

Rule = Callable[..., Answer]
_R = TypeVar("_R", bound=Rule)


class NeverSettles(BaseException):
    """The rules of an op keep on reporting progress, or one of them does not return.

    It is no `Exception`, which a rule that loops might catch.
    """


class Planted(NamedTuple):
    description: str
    arguments: dict[Rule, dict[str, Any]]


class Declarations:
    def __init__(self) -> None:
        self.folds: dict[str, list[Rule]] = defaultdict(list)
        self.traits: dict[str, list[Rule]] = defaultdict(list)
        self.patterns: dict[str, list[Rule]] = defaultdict(list)
        self.faults: dict[str, Planted] = {}
        self.removable: dict[str, Callable[[Operation], bool]] = {}

    @property
    def dialects(self) -> set[str]:
        return {name.partition(".")[0] for name in (*self.folds, *self.patterns, *self.removable)}

    def under(self, fault: str | None, rules: list[Rule]) -> Iterator[Rule]:
        """`rules` as they run with this fault planted."""
        changed = self.faults[fault].arguments if fault in self.faults else {}
        wrong = {r for f in self.faults.values() for r, given in f.arguments.items() if not given}
        yield from (rule for rule in rules if rule in wrong and rule in changed)
        for rule in rules:
            if rule not in wrong:
                yield wraps(rule)(partial(rule, **changed[rule])) if rule in changed else rule


_declared = Declarations()


@cache
def declarations() -> Declarations:
    """All that the modules in `folds/` declare."""
    package = importlib.import_module(f"{__package__}.folds")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    return _declared


def _declare(table: dict[str, list[Rule]], *ops: str) -> Callable[[_R], _R]:
    def decorator(rule: _R) -> _R:
        for op in ops:
            table[op].append(rule)
        return rule

    return decorator


def fold(*ops: str) -> Callable[[_R], _R]:
    return _declare(_declared.folds, *ops)


def trait(*ops: str) -> Callable[[_R], _R]:
    """A fold that runs only where the op's own folds replace nothing."""
    return _declare(_declared.traits, *ops)


def pattern(*ops: str) -> Callable[[_R], _R]:
    return _declare(_declared.patterns, *ops)


def planted(name: str, description: str, **arguments: Any) -> Callable[[_R], _R]:
    """Plants `embedded:NAME`. One function may carry several faults, and one fault several."""

    def decorator(rule: _R) -> _R:
        _declared.faults.setdefault(name, Planted(description, {})).arguments[rule] = arguments
        return rule

    return decorator


def removable(*names: str, when: Callable[[Operation], bool] = lambda op: True) -> None:
    """These ops, or the ops of these dialects, have no effect but for those of the ops inside.

    Undefined behaviour is no effect: it may be removed. An op's entry outranks its dialect's.
    """
    _declared.removable.update(dict.fromkeys(names, when))


def as_results(op: Operation, answer: object) -> FoldResults:
    """An `Answer` as fold results whose slots hold only values and attributes."""
    if answer is None:
        return FAILURE
    if not isinstance(answer, FoldResults):
        if op.results == [answer]:
            return IN_PLACE
        answer = FoldResults(*answer) if isinstance(answer, list | tuple) else FoldResults(answer)
    if len(answer.slots) != len(op.results):
        return answer
    return FoldResults(*map(_as_slot, answer.slots, op.results), in_place=answer.in_place)


def _as_slot(slot: object, result: Value) -> Slot:
    if slot is KEEP or isinstance(slot, Value | Attribute):
        return slot
    if isinstance(slot, Constant):
        return slot.attribute
    if isinstance(slot, bool) and result.type.element is not I1:
        # `return a and b and value` gives `False`, which would pass for the constant 0.
        reason = f"a slot holds {slot}, but its result is no i1; return None to leave the op alone"
        raise ProtocolError("result-slot-kinds", reason)
    if isinstance(slot, int | float):
        return number_attr(slot, result.type)
    wanted = "a value, an attribute, a constant, a number or KEEP"
    raise ProtocolError("result-slot-kinds", f"a slot holds a {type(slot).__name__}, not {wanted}")
