"""A fold engine of one's own: `foldcheck protocol --engine examples/my_fold_engine.py:MyEngine`."""

from foldcheck import KEEP, FoldEngine, FoldResults, Form, ProtocolError, constant_of
from foldcheck.ir import Value


class MyEngine(FoldEngine):
    """It has a dispatch and a `try_fold`. foldcheck lists the rules of the rest as unchecked."""

    def dispatch(self, op, context):
        hooks = context.hooks(op)
        constants = [constant_of(operand) for operand in op.operands]
        own = FoldResults()
        if hooks.fold:
            own = ask(hooks.fold, op, constants)
            replaced = [result for result, slot in zip(op.results, own.slots, strict=False) if slot]
            if hooks.fold.form is Form.RESULTS and any(slot in replaced for slot in own.slots):
                own = FoldResults(in_place=own.in_place)
        if own.replaces_any:
            return own
        for trait in hooks.traits:
            if (answer := ask(trait, op, constants)).succeeded:
                return FoldResults(*answer.slots, in_place=own.in_place or answer.in_place)
        return ask(hooks.fallback, op, constants) if hooks.fallback and not own.in_place else own

    def try_fold(self, op, context):
        if context.hooks(op).is_constant:
            return FoldResults()
        for steps in range(64):
            answer = self.dispatch(op, context)
            if not answer.succeeded or (answer.replaces_any and steps < 63):
                return FoldResults(*answer.slots, in_place=answer.in_place or steps > 0)
        return FoldResults()


def ask(hook, op, constants):
    """The normalized answer of a hook of any form."""
    if hook.form is Form.RESULTS:
        answer = hook.call(op, constants)
        slots, in_place = answer.slots, answer.in_place
    elif hook.form is Form.SINGLE:
        slots = [hook.call(op, constants)]
        in_place = slots == op.results
    else:
        slots = []
        if not hook.call(op, constants, slots):
            return FoldResults()
        if KEEP in slots:
            raise ProtocolError("error-legacy-null", "a null entry")
        in_place = not slots
    if slots and len(slots) != len(op.results):
        raise ProtocolError("error-slot-count", "not one slot for each result")
    pairs = list(zip(slots, op.results, strict=False))
    if any(isinstance(slot, Value) and slot.type is not result.type for slot, result in pairs):
        raise ProtocolError("error-value-type", "a value of another type")
    slots = [KEEP if slot is result else slot for slot, result in pairs]
    return FoldResults(*(slots if any(slots) else ()), in_place=in_place)
