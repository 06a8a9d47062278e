"""The sources of a search's programs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import cycle
from random import Random
from typing import TYPE_CHECKING

from foldcheck.campaign.drawing import Drawing, Grammars, mutator_for
from foldcheck.campaign.search_task import Batch, Drawn, Source
from foldcheck.campaign.setup import Setup
from foldcheck.dialects import Discard, Op
from foldcheck.downstream.targets import definitions_in, ops_to_generate
from foldcheck.errors import FoldcheckError
from foldcheck.findings.finding import Place
from foldcheck.ir import Program
from foldcheck.protocol.engine import Capability, Engine
from foldcheck.reduce.edits.oddities import oddities
from foldcheck.semantics import registry
from foldcheck.strategies.enumeration import Sweep
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar

if TYPE_CHECKING:
    from foldcheck.downstream.learned import Learning

_ORIGINALS_PER_TASK = 48
_MAX_DISCARDS = 2000


@dataclass(frozen=True)
class Generated(Source):
    """New programs of `ops`, and variations of those that the engine rewrote in a rare way.

    `seeds` are the texts of programs to start from, and take up half of each batch while they last.
    """

    ops: tuple[str, ...]
    learning: "Learning | None" = None
    seeds: Sequence[str] = field(default=(), compare=False)
    mutates: bool = field(default=True, compare=False)

    learns = True

    def op_names(self, engine: Engine) -> list[str]:
        ops = _grammars(self, engine).whole.ops
        return sorted({op.name for op in ops if op.operand_fields or op.region_fields})

    def all_op_names(self, engine: Engine) -> set[str]:
        """Also those that take no operand, and so have no rewrite to expect."""
        return {op.name for op in _grammars(self, engine).whole.ops}

    def share_of(self, task: int, indices: range) -> Source:
        last = indices[-1] + indices.step
        return replace(self, seeds=self.seeds[indices.start // 2 : last // 2 : indices.step])

    def only_valid(self) -> Source:
        return replace(self, seeds=(), mutates=False)

    def programs(self, engine: Engine, batch: Batch, random: Random) -> Iterator[Drawn | Exception]:
        grammars = _grammars(self, engine)
        drawing = Drawing(grammars, batch.weights, engine, random, self.mutates)
        yield from drawing.planned(self.seeds)
        failures = 0
        while failures < _MAX_DISCARDS:
            failures += 1
            try:
                drawn = drawing.next()
            except Discard:
                continue
            except FoldcheckError:
                raise
            except Exception as error:
                yield error
                continue
            failures = 0
            yield drawn
        names = sorted({op.name for op in grammars.whole.ops})
        raise FoldcheckError(
            f"no program of {', '.join(names[:5])} could be made for {engine.name}; "
            "add the dialects that their operands come from as targets"
        )


def generated(
    targets: Sequence[str], examples: Sequence[str], setup: Setup, deadline: float = math.inf
) -> Generated:
    """Learning from `examples` aims to end by `deadline`."""
    engine, learning = setup.harness().engine, None
    if examples or definitions_in(setup.dialects) or Capability.XDSL_CLASSES in engine.capabilities:
        from foldcheck.downstream.learned import plan_learning

        learning, targets = plan_learning(targets, examples, engine, deadline, setup.dialects)
    ops = ops_to_generate(targets, setup.dialects, engine) if targets or not learning else []
    return Generated(tuple(ops), learning)


@lru_cache(maxsize=4)
def _grammars(source: Generated, engine: Engine) -> Grammars:
    ops = [op for name in source.ops if (op := registry.lookup(name))]
    ops += source.learning.ops(engine) if source.learning else []
    by_dialect: dict[str, list[type[Op]]] = {}
    for op in ops:
        by_dialect.setdefault(op.name.partition(".")[0], []).append(op)
    others = [op for name in by_dialect for op in registry.all_ops(name) if op not in ops]
    known = engine.known_ops([op.name for op in others if can_generate(op)])
    producers = [op for op in others if op.name in known]
    parts = {name: Grammar.for_engine(own, engine, producers) for name, own in by_dialect.items()}
    return Grammars(Grammar.for_engine(ops, engine, producers), parts)


@dataclass(frozen=True)
class Enumerated(Source):
    """Every small program of the ops that `generated` has."""

    generated: Generated
    max_ops: int
    width: int

    is_sweep = True

    def programs(self, engine: Engine, batch: Batch, random: Random) -> Iterator[Drawn]:
        return map(Drawn, map(sweep_of(self, engine).program, batch.indices))


@lru_cache(maxsize=1)
def sweep_of(source: Enumerated, engine: Engine) -> Sweep:
    grammar = _grammars(source.generated, engine).whole
    ops = list(dict.fromkeys(grammar.ops))
    return Sweep(ops, source.max_ops, source.width, grammar.accepts_attribute)


@dataclass(frozen=True)
class Mutated(Source):
    """Near misses of the user's functions."""

    originals: Sequence[tuple[Place, Program]]

    def share_of(self, task: int, indices: range) -> Source:
        parts = -(-len(self.originals) // _ORIGINALS_PER_TASK)
        return Mutated(self.originals[task % parts :: parts])

    def programs(self, engine: Engine, batch: Batch, random: Random) -> Iterator[Drawn]:
        mutator, discards = mutator_for(engine, _any_grammar(engine), random), 0
        originals = [(place, program, oddities(program)) for place, program in self.originals]
        for place, original, allowed in cycle(originals):
            try:
                mutant = mutator.mutant(original)
                if not oddities(mutant) <= allowed:
                    raise Discard
            except Discard:
                if (discards := discards + 1) > _MAX_DISCARDS:
                    return
            else:
                discards = 0
                place = place._replace(name=f"{place.name}, mutated")
                yield Drawn(mutant, place=place, may_be_invalid=True)


@lru_cache(maxsize=4)
def _any_grammar(engine: Engine) -> Grammar:
    return Grammar.for_engine((), engine)
