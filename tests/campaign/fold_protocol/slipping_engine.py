"""A fold engine shaped like the C++, which shares nothing with the embedded one, with slips in it.

`Slipping("a", "b")` makes the slips of those names. `SLIPS` has the rules that each one breaks: a
report may name any one of them.
"""

from foldcheck import FoldEngine, FoldResults, Form, ProtocolError, constant_of
from foldcheck.ir import Attribute, Value

SLIPS = {
    "single-beside-results-refused": "form-single-needs-one-result",
    "single-before-results": "form-selection",
    "vector-before-single": "form-selection",
    "no-count-check": "error-slot-count",
    "count-check-one-sided": "error-slot-count",
    "type-of-first-result": "error-value-type",
    "attribute-type-checked": "normalize-attribute-unchecked",
    "any-own-result-keeps": "normalize-self-is-keep drop-spares-kept-target drop-names-replaced",
    "normalize-skips-last": "normalize-self-is-keep",
    "normalize-clears-bit": "normalize-idempotent",
    "no-collapse": "normalize-all-keep-collapses",
    "replacing-sets-bit": "result-bit-independent",
    "vector-sets-bit": "legacy-vector-mapping",
    "vector-ignores-failure": "legacy-vector-mapping",
    "vector-empty-fails": "legacy-vector-mapping",
    "single-null-in-place": "legacy-single-mapping",
    "any-means-all": "result-partial",
    "any-reads-first-slot": "result-partial",
    "drop-looks-back-only": "drop-names-replaced",
    "drop-only-attributes": "drop-names-replaced",
    "drop-sets-bit": "drop-keeps-in-place",
    "drop-returns": "drop-then-continue",
    "drop-by-number": "drop-spares-kept-target",
    "drop-traits": "drop-only-results-form",
    "constants-compacted": "order-constant-operands",
    "constants-reversed": "order-constant-operands",
    "traits-get-no-constants": "order-constant-operands",
    "traits-first": "order-replacement-skips-traits order-traits-after-no-replacement",
    "all-traits-run": "order-first-trait-wins",
    "only-first-trait": "order-first-trait-wins",
    "in-place-trait-goes-on": "order-first-trait-wins",
    "failed-traits-lose-bit": "order-merge-in-place",
    "fallback-after-in-place": "order-fallback-only-on-failure",
    "no-fallback": "order-fallback-only-on-failure",
    "fallback-needs-fold": "order-fallback-only-on-failure",
    "fold-called-twice": "order-one-call-each",
    "dispatch-skips-constant": "tryfold-skips-constant",
    "constants-read-once": "tryfold-repeats-in-place",
    "try-fold-legacy-view": "tryfold-stops-on-replacement result-partial",
    "try-fold-once": "tryfold-repeats-in-place",
    "try-fold-always-bit": "tryfold-accumulates-in-place",
    "first-failure-in-place": "tryfold-late-failure-is-in-place",
    "goes-on-after-bit": "tryfold-stops-on-replacement",
    "no-bound": "tryfold-bound",
    "bound-10": "tryfold-bound",
    "bound-is-in-place": "tryfold-bound",
    "bound-before-failure": "tryfold-bound tryfold-late-failure-is-in-place",
    "keep-gives-own-result": "materialize-one-per-result",
    "empty-gives-no-entries": "materialize-one-per-result",
    "always-live-only": "materialize-live-only",
    "live-only-inverted": "materialize-live-only",
    "dead-is-built-first": "materialize-live-only",
    "built-in-reverse": "materialize-insert-order",
    "never-inserted": "materialize-insert-order",
    "refusal-skipped": "materialize-atomic",
    "refusal-leaks": "materialize-cleanup",
    "constants-shared": "materialize-no-sharing",
    "dialect-needed-up-front": "materialize-needs-dialect",
    "legacy-fold-shows-partial": "legacy-fold-view",
    "legacy-live-only": "legacy-tryfold-full",
    "legacy-reverses": "legacy-tryfold-full",
    "legacy-lists-nothing": "legacy-tryfold-constants-list",
    "legacy-list-appended": "legacy-tryfold-constants-list",
    "legacy-list-cleared-early": "legacy-tryfold-constants-list",
    "legacy-dispatches-once": "legacy-tryfold-passthrough",
    "legacy-always-succeeds": "legacy-tryfold-passthrough legacy-tryfold-partial",
    "legacy-materializes-partial": "legacy-tryfold-partial",
    "legacy-refusal-gives-bit": "legacy-tryfold-materialize-failure",
}

MASKS = {
    "mask-any": "result-partial",
    "mask-all": "legacy-fold-view legacy-tryfold-partial",
    "mask-own": "normalize-self-is-keep",
    "mask-drop": "drop-names-replaced",
    "mask-live": "materialize-live-only",
}
"""Each keeps one set of results in `bits` bits."""

STATEFUL = {
    "bit-is-a-member": "result-bit-independent",
    "count-is-a-member": "tryfold-bound",
    "vector-is-reused": "legacy-vector-mapping",
    "built-is-a-member": "materialize-cleanup",
    "constants-cached": "materialize-no-sharing",
    "hooks-cached": "order-one-call-each",
    "wears-out": "result-slot-kinds",
}
"""Right on the first op that they see."""


class Slipping(FoldEngine):
    def __init__(self, *slips, bits=8):
        assert set(slips) <= {*SLIPS, *MASKS, *STATEFUL}
        self.slip = set(slips).__contains__
        self.bits = bits
        self.bit, self.count, self.dispatches = False, 0, 0
        self.vector, self.built, self.cache = [], [], {}

    def masked(self, slip, flags):
        return [flag and not (self.slip(slip) and n >= self.bits) for n, flag in enumerate(flags)]

    def replaces_any(self, slots):
        replaced = self.masked("mask-any", [slot is not None for slot in slots])
        if self.slip("any-means-all"):
            return bool(slots) and all(replaced)
        return any(replaced[:1] if self.slip("any-reads-first-slot") else replaced)

    def replaces_all(self, slots):
        return bool(slots) and not any(self.masked("mask-all", [slot is None for slot in slots]))

    def select_fold(self, folds, one_result):
        forms = {hook.form: hook for hook in folds}
        if Form.RESULTS in forms and Form.VECTOR in forms:
            raise ProtocolError("form-results-excludes-vector", "")
        if Form.RESULTS in forms and one_result:
            raise ProtocolError("form-results-excludes-one-result", "")
        excused = Form.RESULTS in forms and not self.slip("single-beside-results-refused")
        if Form.SINGLE in forms and not one_result and not excused:
            raise ProtocolError("form-single-needs-one-result", "")
        order = [Form.RESULTS, Form.SINGLE, Form.VECTOR]
        if self.slip("single-before-results"):
            order = [Form.SINGLE, Form.RESULTS, Form.VECTOR]
        if self.slip("vector-before-single"):
            order.reverse()
        return next((forms[form] for form in order if form in forms), None)

    def ask(self, hook, op, constants):
        slip = self.slip
        if hook.form is Form.RESULTS:
            answer = hook.call(op, constants)
            return self.normalize(op, list(answer.slots), answer.in_place)
        if hook.form is Form.SINGLE:
            slot = hook.call(op, constants)
            if slot is None or slot in op.results[:1]:
                return [], slot is not None or slip("single-null-in-place")
            return self.normalize(op, [slot], False)
        slots = self.vector if slip("vector-is-reused") else []
        if not hook.call(op, constants, slots) and not (slots and slip("vector-ignores-failure")):
            return [], False
        if not slots:
            return [], not slip("vector-empty-fails")
        if None in slots:
            raise ProtocolError("error-legacy-null", "")
        return self.normalize(op, list(slots), slip("vector-sets-bit"))

    def normalize(self, op, slots, bit):
        slip = self.slip
        if not slots:
            return [], bit
        if len(slots) != len(op.results) and not slip("no-count-check"):  # noqa: SIM102
            if len(slots) < len(op.results) or not slip("count-check-one-sided"):
                raise ProtocolError("error-slot-count", "")
        for n, slot in enumerate(slots):
            wanted = op.results[0 if slip("type-of-first-result") else n].type
            checked = isinstance(slot, Value) or (slot and slip("attribute-type-checked"))
            if checked and getattr(slot, "type", None) is not wanted:
                raise ProtocolError("error-value-type", "")
        own = self.masked("mask-own", [slot is op.results[n] for n, slot in enumerate(slots)])
        if slip("any-own-result-keeps"):
            own = [slot in op.results for slot in slots]
        if slip("normalize-skips-last"):
            own[-1] = False
        slots = [None if is_own else slot for slot, is_own in zip(slots, own, strict=True)]
        if self.replaces_any(slots):
            return slots, bit or slip("replacing-sets-bit")
        return slots if slip("no-collapse") else [], bit and not slip("normalize-clears-bit")

    def names_replaced(self, op, slots):
        replaced = self.masked("mask-drop", [slot is not None for slot in slots])
        for n, slot in enumerate(slots):
            if slot in op.results:
                target = op.results.index(slot)
            elif isinstance(slot, Value) and slot.owner and self.slip("drop-by-number"):
                target = 0
            else:
                continue
            if self.slip("drop-looks-back-only") and target > n:
                continue
            if self.slip("drop-only-attributes") and not isinstance(slots[target], Attribute):
                continue
            if replaced[target]:
                return True
        return False

    def constants(self, op):
        constants = [constant_of(operand) for operand in op.operands]
        if self.slip("constants-compacted"):
            return list(filter(None, constants))
        return constants[::-1] if self.slip("constants-reversed") else constants

    def traits(self, hooks, op, constants):
        slip, answer = self.slip, ([], False)
        if slip("traits-get-no-constants"):
            constants = [None] * len(constants)
        for trait in hooks.traits[:1] if slip("only-first-trait") else hooks.traits:
            slots, bit = self.ask(trait, op, constants)
            if slip("drop-traits") and self.names_replaced(op, slots):
                slots = []
            if slots or bit:
                answer = slots, bit or answer[1]
                if not slip("all-traits-run") and (slots or not slip("in-place-trait-goes-on")):
                    break
        return answer

    def run_hooks(self, op, context, constants):
        slip, hooks = self.slip, context.hooks(op)
        if slip("hooks-cached"):
            hooks = hooks._replace(traits=self.cache.setdefault(op.name, hooks.traits))
        if hooks.is_constant and slip("dispatch-skips-constant"):
            return [], False
        if slip("traits-first") and any(early := self.traits(hooks, op, constants)):
            return early
        slots, bit = self.ask(hooks.fold, op, constants) if hooks.fold else ([], False)
        if hooks.fold and slip("fold-called-twice") and not slots:
            slots, bit = self.ask(hooks.fold, op, constants)
        if slots and hooks.fold.form is Form.RESULTS and self.names_replaced(op, slots):
            slots, bit = [], bit or slip("drop-sets-bit")
            if slip("drop-returns"):
                return slots, bit
        if self.replaces_any(slots):
            return slots, bit
        if hooks.traits and not slip("traits-first"):
            slots, traits_bit = self.traits(hooks, op, constants)
            bit = traits_bit or (bit and not (slip("failed-traits-lose-bit") and not slots))
        skipped = slip("no-fallback") or (slip("fallback-needs-fold") and not hooks.fold)
        if slots or skipped or not hooks.fallback or (bit and not slip("fallback-after-in-place")):
            return slots, bit
        slots, fallbacks_bit = self.ask(hooks.fallback, op, constants)
        return slots, bit or fallbacks_bit

    def dispatch(self, op, context, constants=None):
        slots, bit = self.run_hooks(op, context, constants or self.constants(op))
        self.dispatches += 1
        if self.slip("bit-is-a-member"):
            self.bit = self.bit or bit
            bit = self.bit if slots else bit
        if self.slip("wears-out") and self.dispatches > 10_000:
            slots = []
        return FoldResults(*slots, in_place=bit)

    def try_fold(self, op, context):
        slip = self.slip
        if context.hooks(op).is_constant:
            return FoldResults()
        bound = 10**9 if slip("no-bound") else 10 if slip("bound-10") else 64
        constants = self.constants(op) if slip("constants-read-once") else None
        changed = False
        if not slip("count-is-a-member"):
            self.count = 0
        while True:
            answer = self.dispatch(op, context, constants)
            slots = answer.slots
            if slip("try-fold-legacy-view") and not self.replaces_all(slots):
                slots = ()
            self.count += 1
            if not slots and not answer.in_place:
                if self.count >= bound and slip("bound-before-failure"):
                    return FoldResults()
                return FoldResults(in_place=changed or slip("first-failure-in-place"))
            if self.count >= bound:
                return FoldResults(in_place=slip("bound-is-in-place"))
            changed = changed or answer.in_place
            if slip("try-fold-once") or (
                slots and not (answer.in_place and slip("goes-on-after-bit"))
            ):
                return FoldResults(*slots, in_place=changed or slip("try-fold-always-bit"))

    def materialize(self, op, results, context, live_only):
        slip, build = self.slip, context.hooks(op).materializer
        if not results.slots and slip("empty-gives-no-entries"):
            return []
        if build is None and slip("dialect-needed-up-front"):
            return None
        values = list(op.results) if slip("keep-gives-own-result") else [None] * len(op.results)
        live = self.masked("mask-live", map(context.is_live, op.results))
        built = self.built if slip("built-is-a-member") else []
        shared = self.cache if slip("constants-cached") else {}
        slots = list(enumerate(results.slots))
        for n, slot in slots[::-1] if slip("built-in-reverse") else slots:
            dead = (live_only or slip("always-live-only")) and live[n] == slip("live-only-inverted")
            type = op.results[n].type
            if dead and slip("dead-is-built-first") and isinstance(slot, Attribute) and build:
                if (constant := build(slot, type)) is None:
                    return None
                context.destroy(constant)
            if slot is None or dead:
                continue
            if isinstance(slot, Value):
                values[n] = slot
                continue
            if (slot, type) in shared:
                values[n] = shared[slot, type]
                continue
            constant = build and build(slot, type)
            if constant is None:
                if slip("refusal-skipped"):
                    continue
                for constant in [] if slip("refusal-leaks") else built:
                    context.destroy(constant)
                return None
            if not context.hooks(constant).is_constant:
                raise ProtocolError("error-not-a-constant", "")
            if constant.results[0].type is not type:
                raise ProtocolError("error-constant-type", "")
            built.append(constant)
            values[n] = constant.results[0]
            if slip("constants-shared"):
                shared[slot, type] = values[n]
        for constant in [] if slip("never-inserted") else built:
            context.insert(constant)
            shared[constant.attributes["value"], constant.results[0].type] = constant.results[0]
        built.clear()
        return values

    def legacy_fold(self, op, context, slots):
        answer = self.dispatch(op, context)
        if self.replaces_all(answer.slots) or self.slip("legacy-fold-shows-partial"):
            slots.extend(answer.slots)
        return bool(slots) or answer.in_place

    def legacy_try_fold(self, op, context, values, constants):
        slip = self.slip
        if values:
            raise ProtocolError("error-results-not-empty", "")
        if slip("legacy-list-cleared-early"):
            constants.clear()
        answer = (self.dispatch if slip("legacy-dispatches-once") else self.try_fold)(op, context)
        if not self.replaces_all(answer.slots):
            if slip("legacy-materializes-partial"):
                self.materialize(op, answer, context, False)
            return answer.in_place or slip("legacy-always-succeeds")
        entries = self.materialize(op, answer, context, slip("legacy-live-only"))
        if entries is None:
            return answer.in_place and slip("legacy-refusal-gives-bit")
        values.extend(entries[::-1] if slip("legacy-reverses") else entries)
        if not slip("legacy-list-appended"):
            constants.clear()
        for slot, value in zip(answer.slots, entries, strict=True):
            if value and isinstance(slot, Attribute) and not slip("legacy-lists-nothing"):
                constants.append(value.owner)
        return True
