"""How a search draws its next program: anew, from one that was rewritten, or for a pattern."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from random import Random
from typing import NamedTuple

from foldcheck.campaign.guide import Aim, Example, Weights
from foldcheck.campaign.search import Drawn
from foldcheck.dialects import Discard, Op
from foldcheck.ir import Program, is_constant, read_program
from foldcheck.protocol.engine import Capability, Engine, Pattern
from foldcheck.reduce.edits.oddities import oddities
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.hints import hinted_ops
from foldcheck.strategies.mutations.mutator import Mutator
from foldcheck.strategies.recipes import (
    Recipe,
    RecipeDraw,
    chain,
    follow,
    leading_to,
    single_op,
    varied,
)
from foldcheck.strategies.scenes.catalog import SCENES

_SHARE_MIXED = 0.25
_SHARE_OF_TREES = 0.3
_FIRST_WEIGHT = 5.0
_NAMED_IN_PIPELINE = 10
_MANY_OPS = 12
_TRIES_TO_LINK = 3
_TRIES_FOR_A_RULE = 12
_PROGRAMS_IN_A_SWEEP = 80


class Grammars(NamedTuple):
    """That of all the ops, and that of each dialect."""

    whole: Grammar
    parts: dict[str, Grammar]


class Drawing:
    """Unless it `mutates`, it draws only programs that are sure to be valid."""

    def __init__(
        self, grammars: Grammars, weights: Weights, engine: Engine, random: Random, mutates: bool
    ) -> None:
        self._whole, self._parts = grammars
        pipeline = engine.pipeline
        self._weights, self._random, self._mutates = weights, random, mutates
        self._classes = {op.name: op for op in (*self._whole.ops, *self._whole.producers)}
        self._targets = {op.name for op in self._whole.ops}
        self._mutator = mutator_for(engine, self._whole, random)
        self._aims = [aim for aim in weights.aims if aim.pattern.op in self._targets]
        self._has_rules = engine.rules_of
        self._read: dict[str, tuple[Program, set[object]]] = {}
        sizes = {name: min(len(set(part.ops)), _MANY_OPS) for name, part in self._parts.items()}
        if mutates and "canonicalize" not in pipeline:
            sizes |= {name: _MANY_OPS for name, s in SCENES.items() if s.needs in self._targets}
        # A dialect of a few ops has few programs to try, and a pass is often named after its own.
        odds = {
            name: size * weights.odds.get(name, _FIRST_WEIGHT)
            * (_NAMED_IN_PIPELINE if _is_named(name, pipeline) else 1)
            for name, size in sizes.items()
        }  # fmt: skip
        self._names, self._odds = list(odds), list(accumulate(odds.values()))

    @cached_property
    def _recipes(self) -> list[Recipe]:
        return [*filter(None, (parent.recipe for parent in self._weights.parents))]

    def planned(self, seeds: Sequence[str]) -> Iterator[Drawn]:
        """The seeds as they are, and the sweeps that are due."""
        for program in map(read_program, seeds):
            names = [op.name for op in program.function.walk() if op.name in self._targets]
            if names:
                yield Drawn(program, part=names[0].partition(".")[0], may_be_invalid=True)
        for example in self._weights.swept if self._mutates else ():
            swept = self._mutator.sweep(read_program(example.text))
            for program in islice(swept, _PROGRAMS_IN_A_SWEEP):
                yield Drawn(program, part=example.part, may_be_invalid=True)

    def next(self) -> Drawn:
        """Raises `Discard` where the draws lead nowhere."""
        random, parents = self._random, self._weights.parents
        way = random.random() if random.random() > self._weights.share_new else 1
        if way < 0.35 and parents and self._mutates:
            drawn = self._mutant(random.choice(parents))
        elif way < 0.57 and self._recipes:
            drawn = self._following(varied(random.choice(self._recipes), self._recipes, random))
        elif way < 0.78 and self._aims and self._mutates:
            drawn = self._aimed(self._aims.pop())
        elif way < 1 and parents:
            drawn = self._anew_at(random.choice(parents).op)
        else:
            drawn = self._new(random.choices(self._names, cum_weights=self._odds)[0])
        if not any(op.name in self._targets for op in drawn.program.function.walk()):
            raise Discard
        return drawn

    def _parsed(self, text: str) -> tuple[Program, set[object]]:
        if text not in self._read:
            program = read_program(text)
            self._read[text] = program, oddities(program)
        return self._read[text]

    def _mutant(self, parent: Example) -> Drawn:
        program, allowed = self._parsed(parent.text)
        mutant = self._mutator.mutant(program)
        if not oddities(mutant) <= allowed:
            raise Discard
        return Drawn(mutant, part=parent.part, may_be_invalid=True)

    def _new(self, name: str) -> Drawn:
        random, way = self._random, self._random.random()
        if name in SCENES:
            program = SCENES[name].program(self._whole, SeededDraw(random.getrandbits(64)))
            return Drawn(program, part=name, may_be_invalid=True)
        part = self._parts[name]
        if way < 0.2:
            draw = RecipeDraw(random, self._classes, Recipe())
            return Drawn(part.program(draw), draw.recipe, part=name)
        first = self._op_of(part)
        if way < 0.5:
            return self._following(single_op(first, random))
        if way < 0.57 and self._mutates:
            there = self._following(leading_to(first, ()))
            return there._replace(
                program=self._mutator.tree(there.program), recipe=None, may_be_invalid=True
            )
        # Rules for chains cluster on a few ops, so at times one starts from an op with a rule.
        if self._recipes and random.random() < 0.4:
            first, _ = random.choice(random.choice(self._recipes).steps)
        elif self._has_rules(first) and random.random() < 0.5:
            return self._anew_at(first)
        return self._perhaps_a_tree(self._following(chain(first, random)))

    def _op_of(self, part: Grammar) -> str:
        """Mostly one that has a rule, if the engine lists them."""
        names = [op.name for op in self._random.choices(part.ops, k=_TRIES_FOR_A_RULE)]
        return next(filter(self._has_rules, names), names[0])

    def _anew_at(self, name: str) -> Drawn:
        """An op that has one rule mostly has others, alone or after another op that has some."""
        random = self._random
        if name not in self._targets:
            raise Discard
        if random.random() < 0.3:
            return self._following(single_op(name, random))
        dialect = name.partition(".")[0]
        parents = random.choices(self._weights.parents, k=8) if self._weights.parents else ()
        others = [parent.op for parent in parents if parent.op.startswith(dialect)]
        producer = random.choice([name, "", *others[:3]])
        return self._perhaps_a_tree(self._following(leading_to(name, [producer])))

    def _following(self, recipe: Recipe) -> Drawn:
        # Most rules stay within a dialect, so most programs do too.
        own = self._parts.get(recipe.dialect, self._whole)
        grammar = self._whole if self._random.random() < _SHARE_MIXED else own
        draw = RecipeDraw(self._random, self._classes, recipe)
        program = follow(grammar, draw)
        return Drawn(program, draw.recipe, part=draw.recipe.dialect)

    def _perhaps_a_tree(self, drawn: Drawn) -> Drawn:
        if self._mutates and self._random.random() < _SHARE_OF_TREES:
            with suppress(Discard):
                tree = self._mutator.tree(drawn.program)
                if not oddities(tree):
                    return Drawn(tree, part=drawn.part, may_be_invalid=True)
        return drawn

    def _aimed(self, aim: Aim) -> Drawn:
        """The pattern's op on producers that its name suggests, or a kindred pattern's program."""
        random, mutator, (pattern, donor) = self._random, self._mutator, aim
        root, part = self._classes[pattern.op], pattern.op.partition(".")[0]
        hinted = _hinted(pattern, self._whole)
        if donor and random.random() < 0.35:
            program, _ = self._parsed(donor)
            with suppress(Discard):
                program = mutator.leaning_to(program, [root, *hinted])
            is_changed = program is not self._parsed(donor)[0]
        else:
            # An empty name stands for any op, which the deeper producer more often is.
            named = [op.name for op in hinted] or ["", "", root.name]
            names = [random.choice(named) if random.random() < odds else "" for odds in (0.5, 0.85)]
            recipe = leading_to(root.name, names[random.choice((2, 1, 1, 1, 1, 0, 0, 0)) :])
            program, is_changed = self._linked(recipe), True
        for _ in range(random.choice((0, 1, 1, 2)) or not is_changed):
            program = mutator.bent(program, hinted)
        if oddities(program):
            raise Discard
        return Drawn(program, part=part, may_be_invalid=True)

    def _linked(self, recipe: Recipe) -> Program:
        """Its ops may not fit together at the first types that are drawn."""
        for _ in range(_TRIES_TO_LINK):
            with suppress(Discard):
                program = self._following(recipe).program
                users = [op for op in program.function.walk() if op.name == recipe.steps[-1][0]]
                fed = [v.owner and not is_constant(v.owner) for op in users for v in op.operands]
                if any(fed) or len(recipe.steps) == 1 or any(op.regions for op in users):
                    return program
        raise Discard


def mutator_for(engine: Engine, grammar: Grammar, random: Random) -> Mutator:
    return Mutator(grammar, random, verified=Capability.VERIFIER in engine.capabilities)


def _is_named(part: str, pipeline: str) -> bool:
    words = set(re.findall("[a-z]+", pipeline)) - {"builtin", "func"}
    return not words.isdisjoint(SCENES[part].words if part in SCENES else [part])


@lru_cache(maxsize=1024)
def _hinted(pattern: Pattern, grammar: Grammar) -> list[type[Op]]:
    return hinted_ops(pattern.name, pattern.op, dict.fromkeys([*grammar.ops, *grammar.producers]))
