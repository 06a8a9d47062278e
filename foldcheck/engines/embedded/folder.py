"""The fold protocol: dispatch, `try_fold`, materialization and their legacy overloads."""

from collections.abc import Sequence

from foldcheck.ir import Attribute, Operation, Type, Value
from foldcheck.protocol.constants import Adaptor, constant_of
from foldcheck.protocol.fold_engine import FoldContext, FoldEngine, Form, Hook, Hooks
from foldcheck.protocol.results import FAILURE, IN_PLACE, KEEP, FoldResults, ProtocolError, Slot


class Folder(FoldEngine):
    """Each decision is a method of its own, so that a mutant can get just that one wrong."""

    bound = 64

    def select_fold(self, folds: Sequence[Hook], one_result: bool) -> Hook | None:
        by_form = {hook.form: hook for hook in folds}
        if Form.RESULTS in by_form and Form.VECTOR in by_form:
            raise ProtocolError("form-results-excludes-vector", "the op defines both forms")
        if Form.RESULTS in by_form and one_result:
            raise ProtocolError("form-results-excludes-one-result", "the op has one result")
        if Form.SINGLE in by_form and Form.RESULTS not in by_form and not one_result:
            raise ProtocolError("form-single-needs-one-result", "the op lacks the OneResult trait")
        return next((by_form[form] for form in Form if form in by_form), None)

    def dispatch(self, op: Operation, context: FoldContext) -> FoldResults:
        hooks = context.hooks(op)
        constants = Adaptor(map(constant_of, op.operands))
        results = FAILURE
        if hooks.fold is not None:
            results = self.op_fold(hooks.fold, op, constants, context)
        if self.runs_traits(results):
            for trait in hooks.traits:
                answer = self.shared_fold(trait, op, constants)
                if answer.succeeded:
                    results = self.merge(results, answer)
                    break
        if hooks.fallback is not None and self.runs_fallback(results):
            answer = self.shared_fold(hooks.fallback, op, constants)
            return answer if answer.succeeded else results
        return results

    def op_fold(
        self, hook: Hook, op: Operation, constants: Adaptor, context: FoldContext
    ) -> FoldResults:
        results = self.normalize(op, self.call(hook, op, constants))
        return self.drop(op, results) if results.slots and hook.form is Form.RESULTS else results

    def shared_fold(self, hook: Hook, op: Operation, constants: Adaptor) -> FoldResults:
        """The answer of a trait or of the dialect's fallback."""
        return self.normalize(op, self.call(hook, op, constants))

    def call(self, hook: Hook, op: Operation, constants: Adaptor) -> FoldResults:
        """What a hook of any form answers, as fold results that are not yet normalized."""
        if hook.form is Form.RESULTS:
            results: FoldResults = hook.call(op, constants)
            return results
        if hook.form is Form.SINGLE:
            return self.from_single(op, hook.call(op, constants))
        slots: list[Slot] = []
        if not hook.call(op, constants, slots):
            return FAILURE
        if len(slots) == len(op.results) and KEEP in slots:
            raise ProtocolError("error-legacy-null", "a fold in the vector form gave a null entry")
        return FoldResults(*slots) if slots else IN_PLACE

    def from_single(self, op: Operation, slot: Slot) -> FoldResults:
        if slot is KEEP:
            return FAILURE
        return IN_PLACE if slot is op.results[0] else FoldResults(slot)

    def normalize(self, op: Operation, results: FoldResults) -> FoldResults:
        if not results.slots:
            return results
        self.check_slots(op, results.slots)
        pairs = zip(results.slots, op.results, strict=False)
        slots = [KEEP if slot is own else slot for slot, own in pairs]
        return collapsed(slots, results.in_place)

    def check_slots(self, op: Operation, slots: Sequence[Slot]) -> None:
        if len(slots) != len(op.results):
            counts = f"{len(slots)} slots for {len(op.results)} results"
            raise ProtocolError("error-slot-count", f"the fold of {op.name} gave {counts}")
        for slot, own in zip(slots, op.results, strict=True):
            if isinstance(slot, Value) and slot.type is not own.type:
                types = f"a value of type {slot.type} for a result of type {own.type}"
                raise ProtocolError("error-value-type", f"the fold of {op.name} gave {types}")

    def drop(self, op: Operation, results: FoldResults) -> FoldResults:
        if any(names_replaced(op, results, slot) for slot in results.slots):
            return FoldResults(in_place=results.in_place)
        return results

    def runs_traits(self, results: FoldResults) -> bool:
        return not results.slots

    def merge(self, results: FoldResults, trait: FoldResults) -> FoldResults:
        return FoldResults(*trait.slots, in_place=results.in_place or trait.in_place)

    def runs_fallback(self, results: FoldResults) -> bool:
        return not results.succeeded

    def legacy_fold(self, op: Operation, context: FoldContext, slots: list[Slot]) -> bool:
        results = self.dispatch(op, context)
        if results.replaces_all:
            slots.extend(results.slots)
        return results.replaces_all or results.in_place

    def try_fold(self, op: Operation, context: FoldContext) -> FoldResults:
        return self.settle(op, context) or FAILURE

    def settle(self, op: Operation, context: FoldContext) -> FoldResults | None:
        """`try_fold`, but with `None` for the failure at the bound."""
        if self.skips(context.hooks(op)):
            return FAILURE
        dispatches = 0
        while True:
            results = self.dispatch(op, context)
            dispatches += 1
            if not results.slots and not results.in_place:
                return FAILURE if dispatches == 1 else self.late_failure()
            if self.at_bound(dispatches, results):
                return None
            if self.stops(results):
                return results if dispatches == 1 else self.after_steps(results)

    def skips(self, hooks: Hooks) -> bool:
        return hooks.is_constant

    def late_failure(self) -> FoldResults:
        return IN_PLACE

    def at_bound(self, dispatches: int, results: FoldResults) -> bool:
        return dispatches >= self.bound

    def stops(self, results: FoldResults) -> bool:
        return bool(results.slots)

    def after_steps(self, results: FoldResults) -> FoldResults:
        return FoldResults(*results.slots, in_place=True)

    def materialize(
        self, op: Operation, results: FoldResults, context: FoldContext, live_only: bool
    ) -> list[Value | None] | None:
        values: list[Value | None] = []
        built: list[Operation] = []
        for slot, own in zip(results.slots or [KEEP] * len(op.results), op.results, strict=False):
            if slot is KEEP or (live_only and self.is_skipped(slot, own, context)):
                values.append(None)
            elif isinstance(slot, Value):
                values.append(slot)
            elif constant := self.build(op, slot, own.type, context):
                built.append(constant)
                values.append(constant.results[0])
            else:
                self.discard(built, context)
                return None
        self.commit(built, context)
        return values

    def is_skipped(self, slot: Slot, own: Value, context: FoldContext) -> bool:
        return not context.is_live(own)

    def build(
        self, op: Operation, attribute: Attribute, type: Type, context: FoldContext
    ) -> Operation | None:
        materializer = context.hooks(op).materializer
        constant = materializer(attribute, type) if materializer else None
        if constant is None:
            return None
        if not context.hooks(constant).is_constant:
            raise ProtocolError("error-not-a-constant", f"the materializer built {constant.name}")
        if constant.results[0].type is not type:
            types = f"a constant of type {constant.results[0].type} for a result of type {type}"
            raise ProtocolError("error-constant-type", f"the fold of {op.name} gave {types}")
        return constant

    def discard(self, built: list[Operation], context: FoldContext) -> None:
        for constant in built:
            context.destroy(constant)

    def commit(self, built: list[Operation], context: FoldContext) -> None:
        for constant in built:
            context.insert(constant)

    def legacy_try_fold(
        self, op: Operation, context: FoldContext, values: list[Value], constants: list[Operation]
    ) -> bool:
        if values:
            raise ProtocolError("error-results-not-empty", "the list for the results is not empty")
        results = self.try_fold(op, context)
        if not results.replaces_all:
            return self.legacy_succeeds(results)
        entries = self.materialize(op, results, context, live_only=False)
        if entries is None:
            return False
        values.extend(filter(None, entries))
        constants[:] = [
            value.owner
            for slot, value in zip(results.slots, values, strict=True)
            if value.owner and isinstance(slot, Attribute)
        ]
        return True

    def legacy_succeeds(self, results: FoldResults) -> bool:
        """Whether the legacy `try_fold` calls something short of a full fold a success."""
        return results.in_place


def collapsed(slots: Sequence[Slot], in_place: bool) -> FoldResults:
    """Fold results with these slots, or with none if they all keep."""
    return FoldResults(*slots if slots.count(KEEP) < len(slots) else (), in_place=in_place)


def names_replaced(op: Operation, results: FoldResults, slot: Slot) -> bool:
    """Whether `slot` holds a result of `op` that `results` replaces."""
    if not isinstance(slot, Value) or slot.owner is not op:
        return False
    return results.slots[op.results.index(slot)] is not KEEP
