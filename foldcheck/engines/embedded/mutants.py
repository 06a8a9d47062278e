"""Plausible wrong implementations of the fold protocol. Each breaks one rule."""

from collections.abc import Callable
from typing import NamedTuple

from foldcheck.engines.embedded.folder import Folder, collapsed, names_replaced
from foldcheck.ir import Attribute, Operation, Type, Value
from foldcheck.protocol.constants import Adaptor
from foldcheck.protocol.fold_engine import FoldContext, Form, Hook, Hooks
from foldcheck.protocol.results import FAILURE, KEEP, FoldResults, Slot


class Mutant(NamedTuple):
    folder: type[Folder]
    rule: str
    description: str


MUTANTS: dict[str, Mutant] = {}


def _mutant(name: str, rule: str, description: str) -> Callable[[type[Folder]], type[Folder]]:
    return lambda folder: MUTANTS.setdefault(name, Mutant(folder, rule, description)).folder


@_mutant("self-is-replacement", "normalize-self-is-keep", "a result counts as replacing itself")
class SelfIsReplacement(Folder):
    def normalize(self, op: Operation, results: FoldResults) -> FoldResults:
        super().normalize(op, results)
        return collapsed(results.slots, results.in_place)


@_mutant("self-is-in-place", "normalize-self-is-keep", "an own result sets the bit in every form")
class SelfIsInPlace(Folder):
    def normalize(self, op: Operation, results: FoldResults) -> FoldResults:
        own = any(slot is result for slot, result in zip(results.slots, op.results, strict=False))
        return super().normalize(op, FoldResults(*results.slots, in_place=results.in_place or own))


@_mutant("single-self-is-keep", "legacy-single-mapping", "an own result keeps in the single form")
class SingleSelfIsKeep(Folder):
    def from_single(self, op: Operation, slot: Slot) -> FoldResults:
        return FoldResults(slot)


@_mutant("normalize-op-fold-only", "normalize-every-hook", "traits and fallback go unnormalized")
class NormalizeOpFoldOnly(Folder):
    def shared_fold(self, hook: Hook, op: Operation, constants: Adaptor) -> FoldResults:
        results = self.call(hook, op, constants)
        self.normalize(op, results)
        return results


@_mutant("no-drop", "drop-names-replaced", "a slot may name a replaced result")
class NoDrop(Folder):
    def drop(self, op: Operation, results: FoldResults) -> FoldResults:
        return results


@_mutant("drop-one-slot", "drop-is-total", "only the slots that name a replaced result are dropped")
class DropOneSlot(Folder):
    def drop(self, op: Operation, results: FoldResults) -> FoldResults:
        slots = [KEEP if names_replaced(op, results, slot) else slot for slot in results.slots]
        return collapsed(slots, results.in_place)


@_mutant("drop-clears-bit", "drop-keeps-in-place", "a drop forgets that the op changed in place")
class DropClearsBit(Folder):
    def drop(self, op: Operation, results: FoldResults) -> FoldResults:
        return results if super().drop(op, results).slots else FAILURE


@_mutant("drop-any-own-result", "drop-spares-kept-target", "naming a kept result causes a drop too")
class DropAnyOwnResult(Folder):
    def drop(self, op: Operation, results: FoldResults) -> FoldResults:
        own = any(slot in op.results for slot in results.slots)
        return FoldResults(in_place=results.in_place) if own else results


@_mutant("drop-before-normalize", "drop-after-normalize", "the drop tests the raw slots")
class DropBeforeNormalize(Folder):
    def op_fold(
        self, hook: Hook, op: Operation, constants: Adaptor, context: FoldContext
    ) -> FoldResults:
        results = self.call(hook, op, constants)
        self.normalize(op, results)
        return self.normalize(op, self.drop(op, results) if hook.form is Form.RESULTS else results)


@_mutant("drop-only-in-graph", "drop-any-region", "nothing is dropped outside a graph region")
class DropOnlyInGraph(Folder):
    def op_fold(
        self, hook: Hook, op: Operation, constants: Adaptor, context: FoldContext
    ) -> FoldResults:
        fold = super().op_fold if context.in_graph_region(op) else NoDrop().op_fold
        return fold(hook, op, constants, context)


@_mutant("drop-everywhere", "drop-only-results-form", "every hook's answer can be dropped")
class DropEverywhere(Folder):
    def normalize(self, op: Operation, results: FoldResults) -> FoldResults:
        return self.drop(op, super().normalize(op, results))


@_mutant("partial-runs-traits", "order-replacement-skips-traits", "traits follow a partial fold")
class PartialRunsTraits(Folder):
    def runs_traits(self, results: FoldResults) -> bool:
        return not results.replaces_all


@_mutant(
    "in-place-skips-traits",
    "order-traits-after-no-replacement",
    "no trait follows an in-place fold",
)
class InPlaceSkipsTraits(Folder):
    def runs_traits(self, results: FoldResults) -> bool:
        return not results.succeeded


@_mutant("trait-loses-bit", "order-merge-in-place", "a trait's answer hides the op fold's bit")
class TraitLosesBit(Folder):
    def merge(self, results: FoldResults, trait: FoldResults) -> FoldResults:
        return trait


@_mutant("eager-fallback", "order-fallback-only-on-failure", "only a full fold stops the fallback")
class EagerFallback(Folder):
    def runs_fallback(self, results: FoldResults) -> bool:
        return not results.replaces_all


@_mutant("folds-constants", "tryfold-skips-constant", "try_fold dispatches a constant op")
class FoldsConstants(Folder):
    def skips(self, hooks: Hooks) -> bool:
        return False


@_mutant("last-bit-only", "tryfold-accumulates-in-place", "try_fold gives the last dispatch's bit")
class LastBitOnly(Folder):
    def after_steps(self, results: FoldResults) -> FoldResults:
        return results


@_mutant(
    "late-failure-is-failure",
    "tryfold-late-failure-is-in-place",
    "try_fold fails after in-place steps",
)
class LateFailureIsFailure(Folder):
    def late_failure(self) -> FoldResults:
        return FAILURE


@_mutant(
    "refold-after-partial",
    "tryfold-stops-on-replacement",
    "try_fold goes on after a partial fold with the bit set",
)
class RefoldAfterPartial(Folder):
    def stops(self, results: FoldResults) -> bool:
        return results.replaces_all or not results.in_place


@_mutant("bound-63", "tryfold-bound", "try_fold gives up one dispatch early")
class Bound63(Folder):
    bound = 63


@_mutant("bound-65", "tryfold-bound", "try_fold gives up one dispatch late")
class Bound65(Folder):
    bound = 65


@_mutant(
    "bound-spares-replacement",
    "tryfold-bound-discards-replacement",
    "the bound counts only in-place dispatches",
)
class BoundSparesReplacement(Folder):
    def at_bound(self, dispatches: int, results: FoldResults) -> bool:
        return dispatches >= self.bound and not results.slots


@_mutant("eager-insert", "materialize-atomic", "each constant is inserted as soon as it is built")
class EagerInsert(Folder):
    def build(
        self, op: Operation, attribute: Attribute, type: Type, context: FoldContext
    ) -> Operation | None:
        constant = super().build(op, attribute, type, context)
        if constant:
            context.insert(constant)
        return constant

    def commit(self, built: list[Operation], context: FoldContext) -> None:
        """They are in the block already."""

    discard = commit


@_mutant(
    "live-only-attributes-only", "materialize-live-only", "a dead result still gets its value slot"
)
class LiveOnlyAttributesOnly(Folder):
    def is_skipped(self, slot: Slot, own: Value, context: FoldContext) -> bool:
        return isinstance(slot, Attribute) and super().is_skipped(slot, own, context)


@_mutant(
    "legacy-partial-succeeds",
    "legacy-tryfold-partial",
    "the legacy try_fold calls every partial fold a success",
)
class LegacyPartialSucceeds(Folder):
    def legacy_succeeds(self, results: FoldResults) -> bool:
        return results.succeeded
