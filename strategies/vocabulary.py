"""The ops, attributes and types that a program may have, and which op comes next."""

import math
from collections.abc import Callable, Sequence

from foldcheck.dialects import Derived, Draw, Op
from foldcheck.ir import Type
from foldcheck.protocol.forms import UPCOMING_FORMS
from foldcheck.semantics import registry
from foldcheck.semantics.custom_dialects import lacks_poison
from foldcheck.strategies.element_types import ElementTypes
from foldcheck.strategies.generator import can_generate, generator_of

_MAX_KEPT_TYPES = 4096


class Vocabulary:
    """Programs are of `ops`. Where `producers` are given, they may make the operands.

    The other arguments are the engine's members of the same names.
    """

    def __init__(
        self,
        ops: Sequence[type[Op]],
        *,
        producers: Sequence[type[Op]] = (),
        known_ops: Callable[[Sequence[str]], set[str]] = set,
        accepts_attribute: Callable[[str, str], bool] = lambda op, attribute: True,
        accepts_type: Callable[[Type], bool] = lambda type: True,
        is_ahead: bool = False,
    ) -> None:
        if not is_ahead:
            producers = [op for op in producers if not op.is_upcoming]
            ops = [op for op in ops if not op.is_upcoming] or ops
        self.is_ahead = is_ahead
        self.ops = _weighted(ops)
        self.producers = _weighted(producers)
        self.known_ops = known_ops
        self._accepts_attribute = accepts_attribute
        self.dialects = [*dict.fromkeys(op.name.partition(".")[0] for op in (*ops, *producers))]
        self.elements = ElementTypes(accepts_type, self.dialects)
        self._known = dict.fromkeys([op.name for op in (*ops, *producers)], True)
        if any(map(lacks_poison, self.dialects)):
            self._known["ub.poison"] = False
        self._consumers: dict[Type, list[type[Op]]] = {}
        families: dict[type | None, list[type[Op]]] = {}
        self._relatives: dict[type[Op], list[type[Op]]] = {}
        for op in self.ops:
            family = families.setdefault(op if op.__base__ is Op else op.__base__, [])
            family.append(op)
            self._relatives[op] = family

    def next_op(self, draw: Draw, newest: Type | None, last: type[Op] | None) -> type[Op]:
        """Most often an op that can take the newest result. Rewrites favour ops of one family."""
        kind = draw.below(12)
        if kind >= 10 and last in self._relatives:
            return last
        if kind >= 7 and last in self._relatives:
            return draw.pick(self._relatives[last])
        if kind == 0 or newest is None:
            return draw.pick(self.ops)
        return draw.pick(self.takers(newest) or self.ops)

    def takers(self, given: Type) -> list[type[Op]]:
        """The ops that may take a value of this type, each as often as it should be drawn."""
        if given not in self._consumers:
            if len(self._consumers) > _MAX_KEPT_TYPES:
                self._consumers.clear()
            fitting = {op for op in dict.fromkeys(self.ops) if _can_take(op, given)}
            self._consumers[given] = [op for op in self.ops if op in fitting]
        return self._consumers[given]

    def accepts_attribute(self, op: str, attribute: str) -> bool:
        is_upcoming = attribute in UPCOMING_FORMS or attribute in registry.upcoming_attributes(op)
        return (self.is_ahead or not is_upcoming) and self._accepts_attribute(op, attribute)

    def knows(self, op: str) -> bool:
        if op not in self._known:
            # One question for a whole dialect: asking an opt binary starts a process.
            siblings = registry.all_ops(op.partition(".")[0])
            names = [op, *(other.name for other in siblings)]
            known = self.known_ops(names)
            if not self.is_ahead:
                known = known - {other.name for other in siblings if other.is_upcoming}
            self._known = {name: name in known for name in names} | self._known
        return self._known[op]


def _weighted(ops: Sequence[type[Op]]) -> list[type[Op]]:
    """Those that can be generated, each as often as it should be drawn."""
    drawn = [op for op in ops if can_generate(op)]
    unit = math.gcd(*[generator_of(op).weight for op in drawn])
    return [op for op in drawn for _ in range(generator_of(op).weight // unit)]


def _can_take(op: type[Op], type: Type) -> bool:
    constraints = [field.constraint for field in op.operand_fields]
    takes = any(c.accepts(type) for c in constraints if not isinstance(c, Derived))
    return takes or bool(op.region_fields)
