"""Looks for arguments on which the target does what the source may not, under any reading."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial
from itertools import combinations

from foldcheck.ir.declarations import stored
from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.decider import Decider
from foldcheck.oracles.prove.solver import NoModel
from foldcheck.oracles.prove.witness import Witness
from foldcheck.reasons import Reason
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.semantics.control.callees import ENDING
from foldcheck.semantics.memory.writes import is_in_step
from foldcheck.semantics.run import Stance
from foldcheck.semantics.trace import Event, Label, Printed
from foldcheck.semantics.uninterpreted import is_pure, is_registered, signature
from foldcheck.terms import FALSE, TRUE, Term, all_of, any_of
from foldcheck.terms.term import UNKNOWN, ordered

_SMALL_EXTENT = 4


def lenient_stances(proof: Refinement) -> Iterator[Stance]:
    """The callees and schedules to try.

    What a callee does is told by the number of its event and the names of its blocks. Where those
    need not correspond on the two sides, only a callee with no state is the same for both.
    """
    source, target = proof.source.run.record, proof.target.run.record
    stance = Stance(
        is_lenient=True, shares_choices=False, has_stateless_callees=source.has_parallel_effects
    )
    yield stance
    if proof.in_step is not TRUE and not stance.has_stateless_callees:
        yield stance._replace(has_stateless_callees=True)
    if target.has_parallel_effects:
        yield stance._replace(reverses_parallel_loops=True)


def shares_its_unknown_ops(proof: Refinement) -> bool:
    """An op that only one side has may do just what the other side does in its place."""

    def effects(side: Behaviour) -> Counter[Hashable]:
        return Counter(
            (signature(op), tuple(sorted(inner.name for inner in op.walk())))
            for op in side.run.record.uninterpreted
            if is_registered(side.run, op) and not is_pure(side.run, op)
        )

    return effects(proof.source) == effects(proof.target)


def find_witness(lenient: Refinement, decider: Decider) -> Witness | NoModel:
    formula = lenient.fails & ~mixed_types(lenient) & _unseen_code_lines_up(lenient)
    return decider.satisfy_for_all(formula, partial(plainest, decider))


def _unseen_code_lines_up(lenient: Refinement) -> Term:
    """Otherwise an event that one side shows may be one that the other has out of sight."""
    if not (lenient.source.events or lenient.target.events):
        return TRUE
    old, new = lenient.source.run.trace.unseen, lenient.target.run.trace.unseen
    if len(old) != len(new):
        return FALSE
    return all_of([~(a ^ b) & (~a | x.eq(y)) for (a, x), (b, y) in zip(old, new, strict=True)])


def unsound_for(witness: Witness, lenient: Refinement) -> Reason | None:
    """An approximation that this witness may owe itself to."""
    for side in (lenient.source, lenient.target):
        for direction, reason, when in side.run.record.approximations:
            is_safe = direction.allows_witness(in_source=side is lenient.source)
            if not is_safe and witness.value(when):
                return reason
    return None


def splits_the_same_text(witness: Witness, lenient: Refinement) -> bool:
    """Whether both sides write one text in other pieces, as `1, 2` and `12` do."""

    def pieces(side: Behaviour) -> list[tuple[Label, str]]:
        return [(e.label, _text(e, witness)) for e in side.events if witness.value(e.guard)]

    old, new = pieces(lenient.source), pieces(lenient.target)
    # For poison, any number may be written.
    wanted = "".join(r"[\w.+-]+?" if text == "poison" else re.escape(text) for _, text in old)
    is_alike = len(old) == len(new) and all(
        a == b and x in (y, "poison") for (a, x), (b, y) in zip(old, new, strict=True)
    )
    is_same_text = bool(re.fullmatch(wanted, "".join(text for _, text in new)))
    return is_same_text and not is_alike and any(_prints(lenient.source))


def _prints(side: Behaviour) -> Iterator[bool]:
    return (isinstance(event.label.details, Printed) for event in side.events)


def _text(event: Event, witness: Witness) -> str:
    if not isinstance(details := event.label.details, Printed):
        return f"\0{event.label.name}\0"
    if not event.operands:
        return details.text
    shown: str = event.operands[0].show(stored(event.label.operand_types[0]), witness.value)
    number = shown.partition(" ")[0]
    return f"{float(number):g}" if "." in number else number


def mixed_types(refinement: Refinement) -> Term:
    """When unknown bytes are seen as two types, whose contents were drawn apart."""
    sides = refinement.source, refinement.target
    if refinement.source.run.scenario.by_bytes:
        return FALSE
    cells = sides[0].run.record.cells | sides[1].run.record.cells
    memories = [side.memory for side in sides if side.memory]
    return any_of(
        a.eq(b) & any_of([memory.exports.is_public(a) for memory in memories])
        for (a, scalar, base), (b, other, second) in combinations(cells, 2)
        if scalar is not other or not is_in_step(scalar, base, second)
    )


def plainest(decider: Decider, formula: Term) -> Witness | NoModel:
    """With no poison, small extents, arguments apart and ordinary numbers, where those will do."""
    found = decider.satisfy(formula)
    if isinstance(found, NoModel) or formula is TRUE:
        return found
    from foldcheck.oracles.refute.plain import made_plain

    order = ordered([formula])
    found = made_plain(order, found)
    # Other data may do without what these data need, and only a query can tell.
    unknowns = [term for term in order if term.op is UNKNOWN]
    blocks = [term for term in unknowns if term.value.role == "block"]
    clean = all_of([~term for term in unknowns if term.value.role in ("poison", ENDING)])
    small = all_of([term.ule(_SMALL_EXTENT) for term in unknowns if term.value.role == "extent"])
    apart = all_of([term.eq(term.mask - n) for n, term in enumerate(blocks) if not term.args])
    is_apart = len({found.value(term) for term in blocks}) == len(blocks)
    if is_apart and found.value(clean & small):
        return found
    for wish in dict.fromkeys([clean & small & apart, clean & small, clean, small]):
        if found.value(wish) and wish is not TRUE:
            break
        if wish is not TRUE and isinstance(better := decider.satisfy(formula & wish), Witness):
            return made_plain(order, better)
    return found
