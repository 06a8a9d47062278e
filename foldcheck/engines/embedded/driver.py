"""The greedy driver: it folds, applies patterns and erases dead ops until nothing changes."""

import math
from collections import ChainMap, Counter
from collections.abc import MutableMapping, Sequence

from foldcheck.engines.embedded.folder import Folder, collapsed, names_replaced
from foldcheck.engines.embedded.rewriter import Rewriter
from foldcheck.engines.embedded.rulebook import OpRules, Rulebook
from foldcheck.engines.embedded.rules import NeverSettles, as_results
from foldcheck.ir import Block, Operation, Region, Value
from foldcheck.protocol.fold_engine import FoldContext, Hooks
from foldcheck.protocol.results import KEEP, FoldResults, ProtocolError
from foldcheck.semantics.registry import upcoming_attributes

_Pool = MutableMapping[object, Value]

# The mask of the enclosing op changes what the op inside means, and its folds cannot see that.
_SEALED = frozenset({"vector.mask"})
_REWRITES_ALWAYS, _REWRITES_PER_OP = 100, 30


class Driver(FoldContext):
    """Sweeps over one function, which it changes.

    A replaced value is looked up when the sweep reaches its user. Uses are counted before each
    sweep and only ever added to during it, so a live value never seems dead. `touched` collects
    the ops that were made or changed. It applies at most `steps` rules. The last that it tried is
    the pattern `rule` of the op `current`, or with no name its fold.
    """

    def __init__(self, folder: Folder, rulebook: Rulebook, steps: float = math.inf) -> None:
        self.folder = folder
        self.rulebook = rulebook
        self.uses: Counter[Value] = Counter()
        self.replaced: dict[Value, Value] = {}
        self.created: list[Operation] = []
        self.touched: set[Operation] = set()
        self.rewrites = self.ops = self.allowance = 0
        self.steps_left = steps
        self.current = self.rule = ""

    def hooks(self, op: Operation) -> Hooks:
        return self.rulebook[op.name].hooks

    def is_live(self, value: Value) -> bool:
        return value in self.uses

    def insert(self, constant: Operation) -> None:
        self.created.append(constant)

    def destroy(self, constant: Operation) -> None:
        """Nothing refers to it."""

    def run(self, function: Operation) -> None:
        while True:
            self.uses.clear()
            self.erase_dead(function.regions, ordered=function.name == "func.func")
            self.allowance = self.allowance or _REWRITES_ALWAYS + _REWRITES_PER_OP * self.ops
            before = self.rewrites
            self.sweep(function.regions, None)
            if self.rewrites == before:
                return

    def erase_dead(self, regions: Sequence[Region], ordered: bool) -> None:
        """Also counts uses. `ordered` says that in one block, a use follows its definition."""
        uses = self.uses
        for region in regions:
            if len(region) > 1:
                region[:] = _reachable(region)
            # Where a use may stand before its definition, every use counts, even a dead op's.
            counted = not ordered or len(region) > 1
            if counted:
                for op in Operation("", regions=[region]).walk():
                    self.look_up_operands(op)
                    uses.update(op.operands)
            for block in region:
                kept = []
                for op in reversed(block.operations):
                    if uses.keys().isdisjoint(op.results) and self.rulebook.is_removable(op):
                        self.rewrites += counted
                        continue
                    if op.regions:
                        self.erase_dead(op.regions, self.is_understood(op))
                    if not counted:
                        for value in op.operands:
                            uses[value] = uses.get(value, 0) + 1
                    kept.append(op)
                self.ops += len(block.operations)
                block.operations = kept[::-1]

    def is_understood(self, op: Operation) -> bool:
        """Any other op's regions may be graph regions, or be isolated from above."""
        return op.dialect in self.rulebook.dialects

    def sweep(self, regions: Sequence[Region], outer: _Pool | None) -> None:
        for region in regions:
            entry: _Pool = {} if outer is None else ChainMap({}, outer)
            for block in region:
                self.sweep_block(block, entry if block is region[0] else ChainMap({}, entry))

    def sweep_block(self, block: Block, pool: _Pool) -> None:
        pending, kept = block.operations[::-1], []
        while pending:
            op = pending.pop()
            if self.replaced:
                self.look_up_operands(op)
            if op.name in _SEALED:
                for inner in op.walk():
                    self.look_up_operands(inner)
            elif op.regions:
                self.sweep(op.regions, pool if self.is_understood(op) else None)
            rules = self.rulebook[op.name]
            if rules.hooks.is_constant:
                stays = self.merge_constant(op, pool)
            elif not upcoming_attributes(op.name).isdisjoint(op.attributes):
                stays = True  # No rule looks at these.
            elif not self.steps_left:
                stays = True
            else:
                self.current, self.rule = op.name, ""
                stays = self.simplify(op, rules)
            if self.created:
                pending.extend([op] * stays + self.created[::-1])
                self.created = []
            elif stays:
                kept.append(op)
        block.operations = kept

    def look_up_operands(self, op: Operation) -> None:
        op.operands = [self.latest(value) for value in op.operands]

    def latest(self, value: Value) -> Value:
        while value in self.replaced:
            value = self.replaced[value]
        return value

    def merge_constant(self, op: Operation, pool: _Pool) -> bool:
        result = op.results[0]
        first = pool.setdefault((op.name, result.type, *op.attributes.values()), result)
        if first is not result:
            self.redirect(result, first)
            self.rewrites += 1
        return first is result

    def simplify(self, op: Operation, rules: OpRules) -> bool:
        """Applies the op's fold, or failing that its first pattern. False if the op is to go."""
        if rules.hooks.fold or rules.hooks.traits:
            results = self.folder.settle(op, self)
            if results is None:
                # An op that uses its own result may rightly fold in place for ever.
                if not any(value.owner is op for value in op.operands):
                    raise NeverSettles
            elif results.slots or results.in_place:
                self.require_old_values(op, results)
                stays = self.apply(op, results, "fold")
                if stays is not None:
                    return stays
        for name, pattern in rules.patterns.items():
            rewriter, self.rule = Rewriter(self.uses, op.dialect), name
            answer = pattern(op, rewriter)
            if answer is not None or rewriter.erases:
                results = self.folder.normalize(op, as_results(op, answer))
                stays = self.apply(op, results, name, rewriter)
                if stays is not None:
                    return stays
        return True

    def require_old_values(self, op: Operation, results: FoldResults) -> None:
        """Any op that a fold can reach has or had a use, so one without must be new."""
        for value in (*results.slots, *op.operands):
            if not isinstance(value, Value) or value in self.uses or value.owner in (None, op):
                continue
            assert value.owner
            if not any(v in self.uses or v in self.replaced for v in value.owner.results):
                reason = f"the fold of {op.name} created {value.owner.name}; only a pattern may"
                raise ProtocolError("tryfold-creates-nothing", reason)

    def apply(
        self, op: Operation, results: FoldResults, rule: str, rewriter: Rewriter | None = None
    ) -> bool | None:
        """Whether the op stays, or `None` if the answer is no progress."""
        if results.in_place:
            self.touched.add(op)
            self.uses.update(_operands_within(op))
        results = _without_chains(op, results)
        values = self.folder.materialize(op, results, self, live_only=True)
        erased = (values is not None and results.replaces_all) or bool(rewriter and rewriter.erases)
        if not (erased or results.in_place or any(values or ())):
            return None
        if rewriter:
            self.created[:0] = rewriter.created
            self.touched.update(rewriter.created)
            self.uses.update(value for new in rewriter.created for value in _operands_within(new))
            for old, new in rewriter.redirected.items():
                self.redirect(old, new)
        for result, value in zip(op.results, values or (), strict=False):
            if value is not None:
                self.redirect(result, value)
        self.rewrites += 1
        self.steps_left -= 1
        self.rulebook.applied[op.name, rule] += 1
        if self.rewrites > self.allowance:
            raise NeverSettles
        return not erased

    def redirect(self, old: Value, new: Value) -> None:
        new = self.latest(new)
        if new is not old:
            self.replaced[old] = new
            if old in self.uses:
                self.uses[new] += self.uses.pop(old)


def _operands_within(op: Operation) -> list[Value]:
    if not op.regions:
        return op.operands
    return [value for inner in (op, *op.walk()) for value in inner.operands]


def _reachable(region: Region) -> list[Block]:
    found, pending = {region[0]}, [region[0]]
    for block in pending:
        for op in block.operations[-1:]:
            pending.extend(set(op.successors) - found)
            found.update(op.successors)
    return [block for block in region if block in found]


def _without_chains(op: Operation, results: FoldResults) -> FoldResults:
    """Follows slots that name replaced results to their ends. Those in a cycle keep instead."""
    if len(results.slots) < 2:
        return results
    slots = []
    for slot in results.slots:
        for _ in results.slots:
            if isinstance(slot, Value) and names_replaced(op, results, slot):
                slot = results.slots[op.results.index(slot)]
        slots.append(KEEP if names_replaced(op, results, slot) else slot)
    return collapsed(slots, results.in_place)
