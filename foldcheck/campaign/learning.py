"""What a search learns: which rewrites the engine has, and the recipes that led to each."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING

from foldcheck.campaign.causes import computing_ops, constant_class, is_constant
from foldcheck.ir import Operation, Program

if TYPE_CHECKING:
    from foldcheck.strategies.recipes import Recipe

Rewrite = tuple[str, ...]
"""An op with its special operands, or a producer and its consumer; then the ops that were made."""

_EXAMPLES = 6


@dataclass
class Lessons:
    """What one task saw. For each rewrite, `seen` has the effort spent, in ordinary programs."""

    seen: Counter[Rewrite] = field(default_factory=Counter)
    examples: dict[Rewrite, Recipe] = field(default_factory=dict)

    def note(self, rewrite: Rewrite, recipe: Recipe | None, effort: int) -> None:
        self.seen[rewrite] += effort
        if recipe and len(recipe) <= len(self.examples.get(rewrite, recipe)):
            self.examples[rewrite] = recipe


class Guide:
    """The lessons of all tasks so far. Its size is bounded by the engine's rewrites."""

    def __init__(self) -> None:
        self.seen: Counter[Rewrite] = Counter()
        self._examples: dict[Rewrite, list[Recipe]] = {}

    def learn(self, lessons: Lessons) -> None:
        self.seen.update(lessons.seen)
        for rewrite, recipe in lessons.examples.items():
            self._examples[rewrite] = [recipe, *self._examples.get(rewrite, ())][:_EXAMPLES]

    def parents(self, random: Random, count: int) -> list[Recipe]:
        """Examples to vary, drawn so that every rewrite tends to be tried equally often."""
        if not self._examples:
            return []
        weights = [1 / (4 + self.seen[rewrite]) for rewrite in self._examples]
        picked = random.choices(list(self._examples.values()), weights, k=count)
        return [random.choice(examples) for examples in picked]


def changes(ops: list[Operation], after: Program) -> tuple[set[str], list[Rewrite]]:
    """The names of those `ops` that the engine rewrote, and the rewrites that it likely used."""
    balance: dict[str, int] = {}
    for op in ops:
        balance[op.name] = balance.get(op.name, 0) + 1
    left = computing_ops(after)
    for op in left:
        balance[op.name] = balance.get(op.name, 0) - 1
    gone = {name for name, count in balance.items() if count > 0}
    made = sorted([name for name, count in balance.items() if count < 0])
    if not gone:
        forms = set(map(_form, left))
        gone = {op.name for op in ops if _form(op) not in forms}
    # An op that folds by its own operands takes its neighbours along, and would pass for a chain.
    alone = [form for op in ops if op.name in gone and (form := _special_form(op))]
    if alone:
        return gone, alone[:1]
    chains = [
        (value.owner.name, op.name, str(position), *made)
        for op in ops
        for position, value in enumerate(op.operands)
        if value.owner and not is_constant(value.owner)
        if value.owner.name in gone and (op.name in gone or len(ops) == 2)
    ]
    return gone, chains or [(name, *made) for name in sorted(gone)]


def _form(op: Operation) -> tuple[object, ...]:
    return op.name, *[value.owner and value.owner.name for value in op.operands]


def _special_form(op: Operation) -> Rewrite | None:
    if op.regions or not op.operands:
        return None
    classes = [
        constant_class(value.owner) if value.owner and is_constant(value.owner) else ""
        for value in op.operands
    ]
    if all(classes):
        return op.name, "poison" if "poison" in classes else "constants"
    if len(classes) > 3 or len({value.type for value in op.operands[-2:]}) > 1:
        return None
    if len(set(op.operands)) < len(classes):
        return op.name, "repeated"
    return (op.name, *classes) if set(classes) - {"", "other"} else None
