"""A witness, as the arguments and results that a person reads."""

import math
from typing import Any

from foldcheck.ir import INDEX, Type
from foldcheck.oracles.memory_differences import contents, remarks
from foldcheck.oracles.outcomes import Comparison, Run
from foldcheck.oracles.refute.witness import Witness
from foldcheck.protocol.verdicts import Counterexample
from foldcheck.semantics.memory.state import MemRef
from foldcheck.terms import Lane, Shaped, Term
from foldcheck.terms.shaped import positions

_MAX_SHOWN_LANES = 64


def counterexample(comparison: Comparison, witness: Witness) -> Counterexample:
    before, after = comparison.before, comparison.after
    type, scenario = before.ctx.program.type, before.ctx.scenario
    inputs = tuple(
        _show(before, datum, input_type, witness, at_entry=True)
        for datum, input_type in zip(before.arguments, type.inputs, strict=True)
    )
    notes = []
    if not witness.value(comparison.undefined_after):
        first = next(d for d in comparison.differences if witness.value(d.condition))
        is_whole_result = first.lanes and any(first.lanes[0] is x for x in before.results)
        if not (
            is_whole_result and len(before.results) == 1 and first is comparison.differences[0]
        ):
            notes.append(first.describe(witness.value))
    notes += remarks(before.arguments, witness.value)
    if witness.uses("poison"):
        notes.append("this needs poison in an input")
    if "vscale" in scenario.shared:
        notes.append(f"vscale is {scenario.shared['vscale']}")
    if scenario.index_width != INDEX.width:
        notes.append(f"index is {scenario.index_width} bits wide")
    return Counterexample(
        inputs,
        _outcome(before, comparison.undefined_before, witness),
        _outcome(after, comparison.undefined_after, witness),
        tuple(note for note in notes if note),
    )


def _outcome(run: Run, undefined: Term, witness: Witness) -> tuple[str, ...]:
    if witness.value(undefined):
        return ("undefined behaviour",)
    if not witness.value(run.ctx.alive):
        return ("no return",)
    pairs = zip(run.results, run.ctx.program.type.results, strict=True)
    return tuple(_show(run, datum, type, witness, at_entry=False) for datum, type in pairs)


def _show(run: Run, datum: Any, type: Type, witness: Witness, *, at_entry: bool) -> str:
    if isinstance(datum, MemRef):
        datum = contents(run.ctx, datum, at_entry=at_entry)
    if isinstance(datum, Lane):
        return f"{datum.show(type, witness.value)} : {type}"
    if not isinstance(datum, Shaped):
        return f"some value : {type}"
    extents = [witness.value(extent) for extent in datum.shape]
    if not 0 < math.prod(extents) <= _MAX_SHOWN_LANES:
        return f"[{'x'.join(map(str, extents))} lanes] : {type}"
    rows = [datum.at(at).show(type.element.element, witness.value) for at in positions(extents)]
    for extent in reversed(extents):
        rows = [f"[{', '.join(rows[n : n + extent])}]" for n in range(0, len(rows), extent)]
    return f"{rows[0]} : {type}"
