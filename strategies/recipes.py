"""Recipes: the decisions behind a program, kept op by op so that one op can vary alone."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple, TypeVar, cast

from foldcheck.dialects import Discard, Draw, Op
from foldcheck.ir import Program
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.styles import ConstantBuilder, IdentityBuilder, LinkedBuilder

Decision = tuple[int, int]
"""How many alternatives there were, and the one taken."""
Step = tuple[str, Sequence[Decision]]
"""An op, or the empty name for any, and the decisions that followed its choice."""


class Recipe(NamedTuple):
    """`builder` gives the ops their operands, in its own style."""

    steps: Sequence[Step] = ()
    builder: type[FunctionBuilder] = FunctionBuilder
    opens_extents: bool = False

    @property
    def dialect(self) -> str:
        """That of the first op."""
        return self.steps[0][0].partition(".")[0]


_T = TypeVar("_T")
_ANY_OP: Step = ("", ())
_MAX_STEPS = 10
_SHARE_OPENED = 0.15


class RecipeDraw(Draw):
    """Follows `recipe` as far as it fits, and decides the rest at random.

    Within a step, old decisions go to questions with as many alternatives. One that is answered
    differently then leaves the others with their meaning, where a flat list would shift them all.
    """

    def __init__(self, random: Random, ops: Mapping[str, type[Op]], recipe: Recipe) -> None:
        self._recipe = recipe
        self._random = random
        self._ops = ops
        self._planned: dict[int, list[int]] = {}
        self._decisions: list[Decision] = []
        self.pending = list(reversed(recipe.steps))
        self._steps: list[Step] = []

    @property
    def recipe(self) -> Recipe:
        """What was really decided."""
        return self._recipe._replace(steps=self._steps)

    def next_op(self) -> list[type[Op]]:
        """The op of the next step, as a list to pick from; empty if any will do."""
        op = self._ops.get(self.pending[-1][0])
        return [op] if op else []

    def below(self, limit: int) -> int:
        if limit <= 1:
            return 0
        if planned := self._planned.get(limit):
            choice = planned.pop()
        elif limit < 1 << 32:
            choice = int(self._random.random() * limit)
        else:
            choice = self._random.randrange(limit)
        self._decisions.append((limit, choice))
        return choice

    def pick(self, options: Sequence[_T]) -> _T:
        if not options:
            raise Discard
        if not (isinstance(first := options[0], type) and issubclass(first, Op)):
            return options[self.below(len(options))]
        name, decisions = self.pending.pop() if self.pending else _ANY_OP
        op = self._ops.get(name)
        if op is None or op not in options:
            op = cast(type[Op], self._random.choice(options))
        self._planned, self._decisions = {}, []
        for limit, choice in reversed(decisions):
            self._planned.setdefault(limit, []).append(choice)
        self._steps.append((op.name, self._decisions))
        return cast(_T, op)


def chain(first: str, random: Random) -> Recipe:
    """Two or three linked ops. An op often has a rule with itself."""
    steps: list[Step] = [(first, ())]
    for _ in range(random.choice((1, 1, 2))):
        steps.append(steps[-1] if random.random() < 0.12 else _ANY_OP)
    return Recipe(steps, LinkedBuilder)


def leading_to(last: str, producers: Sequence[str]) -> Recipe:
    """A chain of these ops. An empty name stands for any."""
    return Recipe([(name, ()) for name in (*producers, last)], LinkedBuilder)


def single_op(name: str, random: Random) -> Recipe:
    """One op, with the operands that its folder is likely to look for."""
    builder = random.choice((ConstantBuilder, IdentityBuilder))
    return Recipe([(name, ())], builder)


def follow(grammar: Grammar, draw: RecipeDraw) -> Program:
    """The program of the draw's recipe. Raises `Discard` where that leads nowhere."""
    builder = draw.recipe.builder(grammar, draw)
    builder.opens_extents = draw.recipe.opens_extents
    for _ in range(len(draw.pending)):
        if draw.pending:
            builder.grow(1, draw.next_op())
    return builder.finish()


def varied(recipe: Recipe, others: Sequence[Recipe], random: Random) -> Recipe:
    """A neighbour of `recipe`: other details or extents, or an op more, fewer or different."""
    steps, at, way = list(recipe.steps), random.randrange(len(recipe.steps)), random.random()
    if random.random() < _SHARE_OPENED:
        recipe = recipe._replace(opens_extents=not recipe.opens_extents)
    if way < 0.45:
        for _ in range(random.choice((1, 1, 2, 3))):
            at = random.randrange(len(steps))
            steps[at] = _redecided(steps[at], random)
    elif way < 0.55:
        steps[at] = steps[at][0], ()
    elif way < 0.7:
        steps = [(name, ()) for name, _ in steps]
    elif way < 0.77:
        steps[at] = _ANY_OP
    elif len(steps) > 2 and (way < 0.85 or len(steps) >= _MAX_STEPS):
        del steps[at]
    else:
        extra = random.choice(
            (_ANY_OP, (steps[at][0], ()), random.choice(random.choice(others).steps))
        )
        steps.insert(random.randint(0, len(steps)), extra)
    return recipe._replace(steps=steps)


def _redecided(step: Step, random: Random) -> Step:
    name, decisions = step[0], list(step[1])
    for _ in range(1 + len(decisions) // 12 if decisions else 0):
        at = random.randrange(len(decisions))
        decisions[at] = decisions[at][0], random.randrange(decisions[at][0])
    return name, decisions
