"""What a search learns: which rewrites the engine has, and the recipes that led to each."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from foldcheck.campaign.traits import computing_ops, constant_class, is_constant
from foldcheck.ir import Operation, Program, Value

if TYPE_CHECKING:
    from foldcheck.strategies.recipes import Recipe


class Rewrite(NamedTuple):
    """A guess at one of the engine's rules, from the ops that went and those that came."""

    kind: str
    ops: tuple[str, ...]
    made: tuple[str, ...] = ()


# The effort that each kind gets. Chains have the most ways to go wrong, and are met least.
_SHARES = {"chain": 12, "single": 3, "constants": 2, "identity": 1}
_EXAMPLES = 6
_MAX_OPS_OF_A_REWRITE = 3


@dataclass
class Lessons:
    """What one task saw. For each rewrite, `seen` has the effort spent, in ordinary programs."""

    seen: Counter[Rewrite] = field(default_factory=Counter)
    examples: dict[Rewrite, Recipe] = field(default_factory=dict)

    def note(self, rewrite: Rewrite, recipe: Recipe | None, effort: int) -> None:
        self.seen[rewrite] += effort
        if recipe and _length(recipe) <= _length(self.examples.get(rewrite, recipe)):
            self.examples[rewrite] = recipe


class Guide:
    """The lessons of all tasks so far. Its size is bounded by the engine's rewrites."""

    def __init__(self) -> None:
        self.seen: Counter[Rewrite] = Counter()
        self._examples: dict[Rewrite, list[Recipe]] = {}

    def learn(self, lessons: Lessons) -> None:
        self.seen.update(lessons.seen)
        for rewrite, recipe in lessons.examples.items():
            kept = [recipe, *self._examples.get(rewrite, ())]
            if len(kept) > _EXAMPLES:
                kept.remove(max(reversed(kept), key=_length))
            self._examples[rewrite] = kept

    def parents(self, random: Random, count: int) -> list[Recipe]:
        """Examples to vary, drawn so that the rewrites of a kind tend to be tried equally often."""
        if not self._examples:
            return []
        weights = [_SHARES[rewrite.kind] / (10 + self.seen[rewrite]) for rewrite in self._examples]
        picked = random.choices(list(self._examples.values()), weights, k=count)
        return [random.choice(examples) for examples in picked]


def _length(recipe: Recipe) -> int:
    return len(recipe.steps)


def changes(ops: list[Operation], after: Program) -> tuple[set[str], list[Rewrite]]:
    """The names of those `ops` that the engine rewrote, and the rewrites that it likely used."""
    balance: dict[str, int] = {}
    for op in ops:
        balance[op.name] = balance.get(op.name, 0) + 1
    left = computing_ops(after)
    for op in left:
        balance[op.name] = balance.get(op.name, 0) - 1
    forms = set(map(_form, left))
    changed = [op for op in ops if balance[op.name] > 0 or _form(op) not in forms]
    gone = {op.name for op in changed if balance[op.name] > 0}
    made = tuple(sorted([name for name, count in balance.items() if count < 0]))
    # An op that folds by its own operands takes its neighbours along, and would pass for a chain.
    for op in changed:
        if op.name in gone and (alone := _by_its_operands(op)):
            return gone, [alone]
    chains = [
        Rewrite("chain", (_outline(value.owner), _outline(op, value)), made)
        for op in changed
        for value in op.operands
        if value.owner and value.owner.name in gone and not is_constant(value.owner)
        if op.name in gone or made or len(ops) == 2
    ]
    gone = gone or {op.name for op in changed}
    if chains or len(gone) > _MAX_OPS_OF_A_REWRITE:
        return gone, chains if len(chains) < _MAX_OPS_OF_A_REWRITE else []
    outlines = sorted({_outline(op) for op in changed if op.name in gone})
    return gone, [Rewrite("single", tuple(outlines), made)] if outlines else []


def _form(op: Operation) -> tuple[object, ...]:
    """What stays of an op while the engine only puts its operands in order."""
    sources = frozenset([value.owner and value.owner.name for value in op.operands])
    return op.name, len(op.operands), len(op.results), sources


def _outline(op: Operation, link: Value | None = None) -> str:
    """The op, where it takes `link`, whether it takes a constant, and its attributes' names."""
    if link is not None and len(op.operands) > 1:
        place = f"@{min(op.operands.index(link), 2)}"
    else:
        place = ""
    has_constant = any(value.owner and is_constant(value.owner) for value in op.operands)
    return f"{op.name}{place}{'+c' if has_constant else ''} {' '.join(op.attributes)}"


def _by_its_operands(op: Operation) -> Rewrite | None:
    if op.regions or not op.operands or not op.results:
        return None
    classes = [
        constant_class(value.owner) if value.owner and is_constant(value.owner) else ""
        for value in op.operands
    ]
    if "poison" in classes:
        return Rewrite("identity", (op.name, "poison"))
    if all(classes):
        return Rewrite("constants", (op.name,))
    if len(classes) > 3 or len({value.type for value in op.operands[-2:]}) > 1:
        return None
    if len(set(op.operands)) < len(classes):
        return Rewrite("identity", (op.name, "repeated"))
    special = sorted(set(classes) - {"", "other", "sparse"})
    return Rewrite("identity", (op.name, special[0])) if special else None
