"""Runs a witness that was found from terms on the interpreter, which shares only their meanings."""

import math
from functools import partial
from typing import Any

import numpy as np

from foldcheck.errors import Unsupported
from foldcheck.ir.aggregates import is_compound
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute.arguments import Arguments, room_for
from foldcheck.oracles.refute.comparing import Comparison
from foldcheck.oracles.refute.contents import Style, contents
from foldcheck.oracles.refute.interpreter.buffers import Data
from foldcheck.oracles.refute.interpreter.inputs import FIRST_BLOCK, Inputs, packed
from foldcheck.oracles.refute.interpreter.runs import Ending, execute
from foldcheck.oracles.refute.interpreter.stage import Attitude
from foldcheck.oracles.refute.interpreter.work import Meter
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.semantics.memory.blocks import BLOCK_BITS
from foldcheck.semantics.memory.state import Memory
from foldcheck.semantics.memory.views import MemRef, byte_size
from foldcheck.terms import Lane, Shaped, constant
from foldcheck.terms.shaped import index, position, positions

_MAX_LANES = 512
_MAX_BYTES = 1 << 22
_PAGE = 1 << 12
_WORK = 200e6


def inputs_of(source: Behaviour, witness: Witness) -> Inputs | None:
    """The arguments of a witness, unless they are too large to be read from it lane by lane."""
    run, value = source.run, witness.value
    if any(map(is_compound, run.program.type.inputs)):
        return None
    given = Arguments(run.program, run.scenario.index_width)
    views = [x for x in source.arguments if isinstance(x, MemRef)]
    for datum, type in zip(source.arguments, run.program.type.inputs, strict=False):
        tensor: Any = Memory().contents(run, datum) if isinstance(datum, MemRef) else datum
        shape = tuple(map(value, tensor.shape)) if isinstance(tensor, Shaped) else ()
        if math.prod(shape) > _MAX_LANES or (run.scenario.is_wide and shape):
            return None
        lanes = [tensor] if isinstance(tensor, Lane) else [*map(tensor.at, positions(shape))]
        parts = [part for lane in lanes for part in lane.parts()]
        data = packed(given.scalar(type), *[[value(part[n]) for part in parts] for n in (0, 1)])
        if not isinstance(datum, MemRef):
            given.add_dense(type, shape, data)
            continue
        sharing = [n for n, x in enumerate(views) if value(x.block) == value(datum.block)]
        start = min(value(views[n].base) for n in sharing) // _PAGE * _PAGE
        view = MemRef(
            datum.element,
            constant(FIRST_BLOCK + sharing[0], BLOCK_BITS),
            index(value(datum.base) - start),
            index(value(datum.offset)),
            position([*map(value, datum.shape)]),
            position([*map(value, datum.strides)]),
        )
        addresses = [view.scalars().address(at).value for at in positions(shape)]
        if max([room_for(view), *addresses]) > _MAX_BYTES:
            return None
        block = _grown(given.blocks.get(view.block.value), room_for(view))
        size = byte_size(view.scalar)
        places = (np.array(addresses, dtype=int)[:, None] + np.arange(size)).reshape(-1)
        for plane, own in zip(block, data, strict=True):
            plane[places] = 0 if own is None else own[: len(places)]  # type: ignore[index]
        given.add_block(view, block)
    vscale = run.scenario.vscale or 1
    return Inputs(given.values, given.blocks, partial(contents, style=Style.POSITIVE), vscale)


def _grown(block: Data | None, size: int) -> Data:
    size = max(size, len(block.bytes) if block else 0)
    grown = Data(Data.filled(size, 0).bytes, Data.filled(size, 0).bytes)
    planes: Any = zip(grown, block or (), strict=False)
    for new, old in planes:
        new[: len(old)] = old
    return grown


def contradicts(refinement: Refinement, witness: Witness) -> bool:
    """Whether real runs on a witness's arguments show no difference, where they would have to.

    They need not where it also takes a callee, a global, a choice, a schedule or an address.
    """
    source, target = refinement.source, refinement.target
    for side in (source, target):
        memory, record = side.memory, side.run.record
        if (
            side.events
            or record.has_undef
            or record.uninterpreted
            or record.unread_symbols
            or record.has_parallel_effects
        ):
            return False
        if memory and (memory.exposed or memory.roaming_accesses):
            return False
    first = next((each for each in refinement.differences if witness.value(each.condition)), None)
    if not (witness.value(target.undefined) or (first and first.lanes)):
        return False
    try:
        if (inputs := inputs_of(source, witness)) is None:
            return False
        scenario, meter = source.run.scenario, Meter(_WORK)
        old, new = (
            execute(
                side.run.program,
                scenario.options,
                inputs,
                meter,
                Attitude.ALONE,
                width=scenario.index_width,
            )
            for side in (source, target)
        )
        if any(ran.machine.record.unread_symbols for ran in (old, new)):
            return False
        if old.ending is Ending.UNDEFINED:
            return not old.doubts
        old.machine.record.licences.clear()
        new.machine.record.licences.clear()
        is_alike = Comparison(old, lambda _: old).difference(new) is None
        return is_alike and not (old.doubts or new.doubts)
    except Unsupported:
        return False
