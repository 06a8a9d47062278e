"""When a tensor's buffer may be overwritten: once the one value that holds it has had its last use.

A loop that inserts tiles into a tensor then costs the tiles, and not a copy for each.
"""

from collections.abc import Sequence
from typing import Any

from foldcheck.ir import MemRefType, Operation, Program, ShapedType, Value
from foldcheck.oracles.refute.interpreter.statements import Unstageable
from foldcheck.oracles.refute.interpreter.tensors import SHARED, Listed, Stored, Tensors, is_few
from foldcheck.terms import Lane, Shaped
from foldcheck.terms.shaped import positions, static


def bind(holder: object, datum: object) -> None:
    if isinstance(datum, Stored):
        datum.holder = holder if datum.holder is None else SHARED


def release(holder: Value, datum: object) -> None:
    if isinstance(datum, Stored) and datum.holder is holder:
        datum.holder = None


class LastUses:
    """Of the vectors and tensors of regions that have one block."""

    def __init__(self, program: Program) -> None:
        self.dying: dict[Operation, list[Value]] = {}
        """What each op is the last to use, in itself or in its regions."""
        self.consumed: dict[Operation, list[Value]] = {}
        """Those of them that it uses just once, as an operand."""
        for top in program.tops:
            self._read(top)

    def _read(self, op: Operation) -> set[Value]:
        """Gives the values from outside that its regions use."""
        captured: set[Value] = set()
        for region in op.regions:
            for block in region:
                own = {*block.arguments, *(v for x in block.operations for v in x.results)}
                seen: set[Value] = set()
                for inner in reversed(block.operations):
                    inside = self._read(inner) if inner.regions else set()
                    used = inside.union(filter(_is_tensor, inner.operands))
                    if len(region) == 1 and (last := [*(used - seen) & own]):
                        once = [v for v in last if inner.operands.count(v) == 1 and v not in inside]
                        self.dying[inner], self.consumed[inner] = last, once
                    seen |= used
                captured |= seen - own
        return captured


def _is_tensor(value: Value) -> bool:
    return isinstance(value.type, ShapedType) and not isinstance(value.type, MemRefType)


class Carrier:
    """What a staged loop carries: scalars and small shapes as lanes, and the rest in buffers."""

    def __init__(self, tensors: Tensors, first: Sequence[Any], may_reuse: bool) -> None:
        self.tensors, self.first = tensors, first
        self.stored = {
            place: tensors.own(x, x.shape_poison, may_reuse=may_reuse)
            for place, x in enumerate(first)
            if isinstance(x, Shaped) and not is_few(x.shape)
        }

    def lanes(self, state: Sequence[Any]) -> list[Lane]:
        found = []
        for place, (datum, first) in enumerate(zip(state, self.first, strict=True)):
            if isinstance(datum, Lane):
                found.append(datum)
            elif not isinstance(datum, Shaped):
                if datum is not first:
                    raise Unstageable
            elif (datum.shape, datum.shape_poison) != (first.shape, first.shape_poison):
                raise Unstageable
            elif place not in self.stored:
                found += map(datum.at, positions(static(datum.shape) or ()))
        return found

    def state(self, lanes: Sequence[Lane]) -> list[Any]:
        given, state = iter(lanes), list(self.first)
        for place, first in enumerate(self.first):
            if own := self.stored.get(place):
                parts = own.buffer, own.like, own.shape, own.shape_poison
                state[place] = Stored(self.tensors.stage, *parts)
            elif isinstance(first, Shaped):
                row = [next(given) for _ in positions(static(first.shape) or ())]
                state[place] = Listed(first.shape, row, first.shape_poison)
            elif isinstance(first, Lane):
                state[place] = next(given)
        return state

    def keep(self, state: Sequence[Any]) -> list[Lane]:
        """Takes what an iteration yields to the next."""
        lanes, buffers = self.lanes(state), [own.buffer for own in self.stored.values()]
        moves = []
        for place, own in self.stored.items():
            end = state[place]
            if (buffer := getattr(end, "buffer", None)) is not own.buffer:
                if buffer in buffers:
                    end = self.tensors.own(end, end.shape_poison, may_reuse=False)
                moves.append((end, own))
        for end, own in moves:
            self.tensors.copy(end, own)
        return lanes
