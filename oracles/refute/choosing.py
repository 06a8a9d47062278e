"""Chooses the inputs that a pair is run on."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import count, cycle, repeat
from typing import Any, NamedTuple

from foldcheck.errors import TooLarge
from foldcheck.ir import IntegerType, MemRefType, Program, Type, UnrankedType, VectorType
from foldcheck.ir.declarations import stored
from foldcheck.limits import MAX_RUN_BYTES
from foldcheck.oracles.refute.arguments import Arguments, room_for
from foldcheck.oracles.refute.contents import Style, contents
from foldcheck.oracles.refute.interpreter.buffers import Data
from foldcheck.oracles.refute.interpreter.inputs import Inputs, packed
from foldcheck.oracles.refute.interpreter.work import Meter
from foldcheck.oracles.refute.sizing import Role, roles_in, sizes_for
from foldcheck.semantics.context import with_rank
from foldcheck.semantics.custom_types import declared
from foldcheck.semantics.memory.views import byte_size
from foldcheck.semantics.scenario import Options

_UNRANKED_SHAPES = ((3, 4), (4,), (), (2, 3, 4))
_STYLES = (Style.SIGNED, Style.POSITIVE, Style.LOUD, Style.FAINT)
_WORK_PER_LANE = 80
_KEPT_ARGUMENTS = 16
_MOST_BYTES = MAX_RUN_BYTES // 4


class Plan(NamedTuple):
    """`numbers` has each dynamic extent, and each integer that has a role, in order."""

    numbers: tuple[int, ...]
    style: Style = Style.SIGNED
    turn: int = 0
    """Varies flags, `vscale`, offsets, strides and contents."""


class Chooser:
    def __init__(
        self, sides: Sequence[Program], options: Options, width: int, meter: Meter
    ) -> None:
        self.program, self.width, self.meter = sides[0], width, meter
        roles = [roles_in(side, options) for side in sides]
        self.sizes = sizes_for(sides, roles)
        self.roles: list[Role | None] = []
        """Of each argument."""
        self.slots: list[tuple[int, int | None]] = []
        """For each of a plan's numbers, its argument, and its axis if it is an extent."""
        for place, values in enumerate(
            zip(*[side.entry.arguments for side in sides], strict=False)
        ):
            type = values[0].type
            found = [known[v] for v, known in zip(values, roles, strict=True) if v in known]
            is_number = isinstance(type, IntegerType) and type.width > 1
            usual = Role.SIZE if type.text == "index" else None
            self.roles.append((found[0] if found else usual) if is_number else None)
            self.slots += [(place, None)] if self.roles[-1] else []
            self.slots += [
                (place, n) for n, x in enumerate(getattr(type, "shape", ())) if x is None
            ]
        self._contents = lru_cache(_KEPT_ARGUMENTS)(self._new_contents)

    def square(self, size: int) -> tuple[int, ...]:
        """Every extent and bound is `size`, and loops start at 0."""
        usual = {Role.STEP: 1, Role.START: 0}
        return tuple(usual.get(self.roles[place], size) for place, _ in self.slots)  # type: ignore[arg-type]

    def ragged(self, size: int) -> tuple[int, ...]:
        """Bounds differ, inside extents that have room for them."""
        bounds, steps, starts = cycle([size, size + 1, size + 2]), cycle([2, 3]), cycle([1, 2])
        given = {Role.SIZE: bounds, Role.STEP: steps, Role.START: starts, None: repeat(size + 4)}
        return tuple(next(given[self.roles[place]]) for place, _ in self.slots)

    def inputs(self, plan: Plan) -> Inputs:
        numbers, given = iter(plan.numbers), Arguments(self.program, self.width)
        vscale, flags = (1, 2, 4)[plan.turn % 3], count()
        rounds = plan.turn // len(_STYLES)
        for place, type in enumerate(self.program.type.inputs):
            scalar, name = (
                given.scalar(type),
                f"argument {place}, round {rounds}",
            )
            # Contents are drawn from the values that a declared type allows.
            drawn = type.element if declared(type.element) else scalar
            shape = tuple(next(numbers) if x is None else x for x in getattr(type, "shape", ()))
            if isinstance(type, UnrankedType):
                shape = _UNRANKED_SHAPES[(plan.turn + place * rounds) % len(_UNRANKED_SHAPES)]
                type = with_rank(type, len(shape))
            if isinstance(type, VectorType):
                shape = tuple(n * vscale**s for n, s in zip(shape, type.scalable, strict=True))
            if isinstance(type, MemRefType):
                view = given.view(type, shape, repeat(plan.turn % 2))
                lanes = room_for(view) // byte_size(scalar)
                given.add_block(view, self._contents(name, drawn, lanes, plan.style))
                continue
            if self.roles[place]:
                data = packed(scalar, [next(numbers) % (1 << getattr(scalar, "width", 64))])
            elif type.text == "i1":
                data = packed(scalar, [~plan.turn >> next(flags) % 3 & 1])
            else:
                data = self._contents(name, drawn, math.prod(shape), plan.style)
            given.add_dense(type, shape, data)
        return Inputs(given.values, given.blocks, partial(self.others, plan), vscale)

    def others(self, plan: Plan, name: str, scalar: Type, lanes: int) -> Any:
        return self._new_contents(f"{name} {plan.turn}", scalar, lanes, plan.style)

    def _new_contents(self, name: str, scalar: Type, lanes: int, style: Style) -> Data:
        if lanes * byte_size(stored(scalar)) > _MOST_BYTES:
            raise TooLarge(_MOST_BYTES, "bytes")
        self.meter.spend(lanes * _WORK_PER_LANE)
        return contents(name, scalar, lanes, style)


def styles() -> Iterator[Style]:
    return cycle(_STYLES)
