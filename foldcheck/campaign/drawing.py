"""How a search draws its next program: anew, from one that was rewritten, or for a pattern."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import accumulate, islice
from random import Random
from typing import NamedTuple

from foldcheck.campaign.guide import Aim, Example, Weights
from foldcheck.campaign.search_task import Drawn
from foldcheck.dialects import Discard, Op
from foldcheck.findings.features import computing_ops, is_lanewise
from foldcheck.ir import Program, read_program
from foldcheck.protocol.engine import Capability, Engine, Pattern
from foldcheck.reduce.edits.oddities import oddities
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.hints import Hint, hints_in
from foldcheck.strategies.mutations.corners import CORNERS, ON_FLOATS, Corner
from foldcheck.strategies.mutations.mutator import Mutator
from foldcheck.strategies.mutations.types import types_in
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
from foldcheck.strategies.styles import ChainBuilder
from foldcheck.strategies.tours import Stop, lap_of
from foldcheck.strategies.type_sets import can_be_opened

_SHARE_MIXED = 0.25
_SHARE_OF_TREES, _SHARE_IN_A_CORNER = 0.3, 0.35
_SHARE_DUE, _NEW_BESIDE_A_TOUR = 0.95, 0.5
_SHARE_WITH_NO_RULE, _LAPS_OF_RECIPES = 0.2, 10
_TRIES, _MAX_OPS_TO_CORNER, _USUAL_EFFORT = 3, 7, 2.5
_FIRST_WEIGHT = 5.0
_NAMED_IN_PIPELINE = 10
_FEW_OPS, _MANY_OPS = 3, 12
_MAX_PRODUCERS = 3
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
        self._has_rules = engine.rules_of
        # Another pass changes few ops, and the search has to find out which.
        self._tours = "canonicalize" in pipeline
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
        if self._due and random.random() < _SHARE_DUE:
            return self._with_a_target(self._due.pop()())
        share_new = self._weights.share_new * (_NEW_BESIDE_A_TOUR if self._tours and parents else 1)
        way = random.random() if random.random() > share_new else 1
        if way < 0.42 and parents and self._mutates:
            drawn = self._mutant(random.choice(parents))
        elif way < 0.68 and self._recipes:
            drawn = self._following(varied(random.choice(self._recipes), self._recipes, random))
        elif way < 1 and parents:
            drawn = self._anew_at(random.choice(parents).op)
        else:
            drawn = self._new(random.choices(self._names, cum_weights=self._odds)[0])
        return self._with_a_target(drawn)

    @cached_property
    def _due(self) -> list[Callable[[], Drawn]]:
        """What the guide has asked for by name, in any order: the batch may end before it does."""
        weights, targets = self._weights, self._targets
        due: list[Callable[[], Drawn]] = [partial(self._toured, stop) for stop in self._stops()]
        due += [partial(self._near, each) for each in weights.revisits if each.op in targets]
        if self._mutates:
            due += [partial(self._aimed, aim) for aim in weights.aims if aim.pattern.op in targets]
            due += [each for example in weights.cornered for each in self._visit(example)]
        self._random.shuffle(due)
        return due

    def _stops(self) -> Iterator[Stop]:
        numbers, order, known = self._weights.tour
        ops = [*dict.fromkeys(self._whole.ops)] if self._tours else []
        lap = lap_of([op for op in ops if self._has_rules(op.name)] or ops)
        Random(order).shuffle(lap)
        for laps, place in (divmod(number, len(lap)) for number in numbers if lap):
            stop = lap[place]
            odds = 1 if not laps or stop.op in known else _SHARE_WITH_NO_RULE
            # A fan has little left to chance, and so does any style after many laps.
            odds *= (_LAPS_OF_RECIPES if isinstance(stop.style, Recipe) else 1) / (1 + laps)
            if self._random.random() < odds:
                yield stop

    def _toured(self, stop: Stop) -> Drawn:
        name, style, corner = stop
        part = name.partition(".")[0]
        for _ in range(_TRIES):
            with suppress(Discard):
                if isinstance(style, Recipe):
                    drawn = self._following(style, self._parts[part])
                elif self._mutates:
                    program = style(self._parts[part], SeededDraw(self._random.getrandbits(64)))
                    drawn = Drawn(program, part=part, may_be_invalid=True)
                else:
                    break
                if name in _names_in(drawn.program):
                    return self._cornered(drawn.program, set(), corner, part) if corner else drawn
        raise Discard

    def _visit(self, example: Example) -> Iterator[Callable[[], Drawn]]:
        """The programs that put one rule into the corners. A long example is cut down first."""
        program, allowed = self._parsed(example.text)
        share = min(1, _USUAL_EFFORT / example.effort)
        if example.length > _FEW_OPS and all(map(is_lanewise, computing_ops(program))):
            with suppress(Discard):
                program, share = self._mutator.only_one(program, example.op), 1
                yield partial(Drawn, program.clone(), part=example.part, may_be_invalid=True)
        elif example.length > _MAX_OPS_TO_CORNER:
            yield from [partial(self._near, example)] * _TRIES
            return
        elif any(map(can_be_opened, types_in(program))):
            # Generators know which other types must change with an extent.
            for recipe in filter(None, (example.recipe, Recipe([(example.op, ())]))):
                yield partial(self._following, recipe._replace(opens_extents=True))
        for corner in CORNERS:
            if self._random.random() < corner.odds * share:
                yield partial(self._cornered, program, allowed, corner, example.part)

    def _cornered(self, program: Program, allowed: set[object], corner: Corner, part: str) -> Drawn:
        for _ in range(_TRIES if self._mutates else 0):
            mutant = self._mutator.cornered(program, corner)
            new = oddities(mutant) - allowed
            if not any(isinstance(each, str) or corner is not ON_FLOATS for each in new):
                return Drawn(mutant, part=part, may_be_invalid=True)
        raise Discard

    def _with_a_target(self, drawn: Drawn) -> Drawn:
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

    def _near(self, example: Example) -> Drawn:
        """A program that may fire what `example` did: shorter, of the same ops anew, or varied."""
        if self._mutates and example.length > _FEW_OPS and self._random.random() < 0.5:
            with suppress(Discard):
                program, allowed = self._parsed(example.text)
                if oddities(shorter := self._mutator.trimmed(program, example.op)) <= allowed:
                    return Drawn(shorter, part=example.part, may_be_invalid=True)
        if self._random.random() < _SHARE_IN_A_CORNER:
            for corner in self._random.sample(CORNERS, len(CORNERS) // 2):
                with suppress(Discard):
                    return self._cornered(*self._parsed(example.text), corner, example.part)
        if example.length <= _FEW_OPS and not example.packed and self._random.random() < 0.3:
            names = _names_in(self._parsed(example.text)[0])
            if ops := [*filter(None, map(self._classes.get, names))]:
                return Drawn(self._chain(ops), part=example.part)
        if self._mutates and not (example.packed and self._random.random() < 0.4):
            return self._mutant(example)
        if not (recipe := example.recipe):
            raise Discard
        return self._following(varied(recipe, [recipe], self._random))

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

    def _following(self, recipe: Recipe, grammar: Grammar | None = None) -> Drawn:
        # Most rules stay within a dialect, so most programs do too.
        own = self._parts.get(recipe.dialect, self._whole)
        grammar = grammar or (self._whole if self._random.random() < _SHARE_MIXED else own)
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
        random, mutator, (pattern, text) = self._random, self._mutator, aim
        root, part = self._classes[pattern.op], pattern.op.partition(".")[0]
        hints, way = _hints(pattern, self._whole), random.random()
        is_told = any(hint.is_sure for hint in hints)
        odds = (0.15 if is_told else 0.4, 0.9)
        named = [random.choice(h.ops) for h in hints if random.random() < odds[h.is_sure]]
        donor = self._parsed(text)[0] if text else None
        if random.random() < (0.04 if is_told else 0.15):
            program, named = self._following(single_op(root.name, random)).program, []
        elif way < 0.25 and donor:
            program = donor
            if root.name not in _names_in(donor) or random.random() < 0.3:
                program = mutator.leaning_to(donor, [root, *named])
        else:
            program = self._chain([*self._producers(root, named, donor), root])
        for op in named:
            with suppress(Discard):
                if random.random() < _odds_of_graft(program, op.name, root.name):
                    program = mutator.fed_by(program, [op], root.name)
        if random.random() < (0.45 if len(named) == 1 else 0.2):
            with suppress(Discard):
                program = mutator.twinned(program)
        if random.random() < 0.5:
            with suppress(Discard):
                program = mutator.plain(program)
        # The bodies that generators have given their ops are right.
        allowed = {oddity for oddity in oddities(program) if not isinstance(oddity, str)}
        for _ in range(random.choice((0, 0, 0, 1, 1, 2)) or program is donor):
            with suppress(Discard):
                program = mutator.bent(program, named)
        if program is donor or not oddities(program) <= allowed:
            raise Discard
        return Drawn(program, part=part, may_be_invalid=True)

    def _producers(
        self, root: type[Op], named: Sequence[type[Op]], donor: Program | None
    ) -> list[type[Op]]:
        """The deepest first, which a name mostly has last. A name may also leave some out."""
        random = self._random
        ops = [op for op in reversed(named) if random.random() < (0.85, 0.65)[len(named) > 1]]
        if random.random() < 0.3:
            random.shuffle(ops)
        kin = [*filter(None, map(self._classes.get, _names_in(donor)))] if donor else []
        own = self._parts.get(root.name.partition(".")[0], self._whole).ops
        while random.random() < (0.25 if ops else 0.5 if root.region_fields else 0.9):
            other = random.choice(random.choice((own, own, own, kin or own, [root])))
            ops.insert(random.choice((0, 0, 0, len(ops))), other)
        return ops[-_MAX_PRODUCERS:]

    def _chain(self, ops: Sequence[type[Op]]) -> Program:
        """They may not fit together at the first types that are drawn, or at any."""
        own = self._parts.get(ops[-1].name.partition(".")[0], self._whole)
        for left_out in (0, 0, 0, 1):
            builder = ChainBuilder(own, SeededDraw(self._random.getrandbits(64)))
            with suppress(Discard):
                for op in ops[min(left_out, len(ops) - 1) :]:
                    builder.link(op)
                return builder.finish()
        raise Discard


def _odds_of_graft(program: Program, producer: str, user: str) -> float:
    """An op that is there already may have to feed another operand."""
    ops = computing_ops(program)
    if all(op.name != producer for op in ops):
        return 0.7
    users = [op for op in ops if op.name == user and len(op.operands) > 1]
    feeding = {value.owner.name for op in users for value in op.operands if value.owner}
    return 0.4 if users and producer not in feeding else 0


def _names_in(program: Program) -> list[str]:
    return [op.name for op in computing_ops(program)]


def mutator_for(engine: Engine, grammar: Grammar, random: Random) -> Mutator:
    return Mutator(grammar, random, verified=Capability.VERIFIER in engine.capabilities)


def _is_named(part: str, pipeline: str) -> bool:
    words = set(re.findall("[a-z]+", pipeline)) - {"builtin", "func"}
    return not words.isdisjoint(SCENES[part].words if part in SCENES else [part])


@lru_cache(maxsize=1024)
def _hints(pattern: Pattern, grammar: Grammar) -> list[Hint]:
    return hints_in(pattern.name, pattern.op, dict.fromkeys([*grammar.ops, *grammar.producers]))
