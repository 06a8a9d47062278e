"""The sources of a search's programs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, cycle
from random import Random
from typing import TYPE_CHECKING

from foldcheck.campaign.search import Batch, Drawn, Source
from foldcheck.campaign.setup import Setup
from foldcheck.dialects import Discard, Op
from foldcheck.downstream.targets import definitions_in, ops_to_generate
from foldcheck.errors import FoldcheckError
from foldcheck.findings.finding import Place
from foldcheck.ir import Program
from foldcheck.protocol.engine import Capability, Engine
from foldcheck.reduce.edits.soundness import oddities
from foldcheck.semantics import registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.enumeration import Sweep
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.mutations import near_misses
from foldcheck.strategies.recipes import Recipe, RecipeDraw, chain, follow, single_op, varied

if TYPE_CHECKING:
    from foldcheck.downstream.learned import Learning

_SHARE_MIXED = 0.25
_FIRST_WEIGHT = 10.0
_MANY_OPS = 12
_MAX_DISCARDS = 2000
_ORIGINALS_PER_TASK = 48


@dataclass(frozen=True)
class Generated(Source):
    """New programs of `ops`, and variations of those that the engine rewrote in a rare way."""

    ops: tuple[str, ...]
    learning: "Learning | None" = None

    def op_names(self, engine: Engine) -> list[str]:
        ops = _grammars(self, engine)[0].ops
        return sorted({op.name for op in ops if op.operand_fields or op.region_fields})

    def programs(self, engine: Engine, batch: Batch, random: Random) -> Iterator[Drawn | Exception]:
        whole, parts = _grammars(self, engine)
        by_name = {op.name: op for op in (*whole.ops, *whole.producers)}
        targets = {op.name for op in whole.ops}
        parents, known = batch.weights
        odds = list(accumulate(_weight(part, known.get(name)) for name, part in parts.items()))
        grammars, failures = list(parts.values()), 0
        while failures < _MAX_DISCARDS:
            failures += 1
            (part,) = random.choices(grammars, cum_weights=odds)
            recipe = _aim(part, parents, random)
            # Most rules stay within a dialect, so most programs do too.
            own = parts.get(recipe.dialect, whole) if recipe.steps else part
            grammar = whole if recipe.steps and random.random() < _SHARE_MIXED else own
            draw = RecipeDraw(random, by_name, recipe)
            try:
                program = follow(grammar, draw) if recipe.steps else grammar.program(draw)
            except Discard:
                continue
            except FoldcheckError:
                raise
            except Exception as error:
                yield error
                continue
            if not targets.isdisjoint([name for name, _ in draw.recipe.steps]):
                failures = 0
                yield Drawn(program, draw.recipe)
        raise FoldcheckError(
            f"no program of {', '.join(sorted(targets)[:5])} could be made for {engine.name}; "
            "add the dialects that their operands come from as targets"
        )


def _weight(part: Grammar, learnt: float | None) -> float:
    """A dialect of a few ops has few programs to try."""
    return (learnt or _FIRST_WEIGHT) * min(len(set(part.ops)), _MANY_OPS)


def _aim(part: Grammar, parents: Sequence[Recipe], random: Random) -> Recipe:
    way = random.random()
    if way < 0.12:
        return Recipe()
    if way >= 0.62 and parents:
        return varied(random.choice(parents), parents, random)
    # Rules for chains cluster on a few ops, so half the time one starts from an op with a rule.
    if parents and way >= 0.36 and random.random() < 0.5:
        first, _ = random.choice(random.choice(parents).steps)
    else:
        first = random.choice(part.ops).name
    return (single_op if way < 0.36 else chain)(first, random)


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
def _grammars(source: Generated, engine: Engine) -> tuple[Grammar, dict[str, Grammar]]:
    """The grammar of all the ops, and that of each dialect."""
    ops = [op for name in source.ops if (op := registry.lookup(name))]
    ops += source.learning.ops(engine) if source.learning else []
    by_dialect: dict[str, list[type[Op]]] = {}
    for op in ops:
        by_dialect.setdefault(op.name.partition(".")[0], []).append(op)
    others = [op for name in by_dialect for op in registry.all_ops(name) if op not in ops]
    known = engine.known_ops([op.name for op in others if can_generate(op)])
    producers = [op for op in others if op.name in known]
    parts = {name: Grammar.for_engine(own, engine, producers) for name, own in by_dialect.items()}
    return Grammar.for_engine(ops, engine, producers), parts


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
    grammar = _grammars(source.generated, engine)[0]
    ops = list(dict.fromkeys(grammar.ops))
    return Sweep(ops, source.max_ops, source.width, grammar.accepts_attribute)


@dataclass(frozen=True)
class Mutated(Source):
    """Near misses of the user's functions."""

    originals: Sequence[tuple[Place, Program]]

    may_be_invalid = True

    def part(self, number: int) -> Source:
        parts = -(-len(self.originals) // _ORIGINALS_PER_TASK)
        return Mutated(self.originals[number % parts :: parts])

    def programs(self, engine: Engine, batch: Batch, random: Random) -> Iterator[Drawn]:
        grammar, discards = Grammar.for_engine((), engine), 0
        originals = [(place, program, oddities(program)) for place, program in self.originals]
        for place, original, allowed in cycle(originals):
            try:
                mutant = near_misses(original, SeededDraw(random.getrandbits(64)), grammar)
                if not oddities(mutant) <= allowed:
                    raise Discard
            except Discard:
                if (discards := discards + 1) > _MAX_DISCARDS:
                    return
            else:
                discards = 0
                yield Drawn(mutant, place=place._replace(name=f"{place.name}, mutated"))
