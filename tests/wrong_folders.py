"""A wrong engine for each rule that no planted fault breaks."""

from foldcheck.engines.embedded import Folder
from foldcheck.ir import IntegerAttr, Value
from foldcheck.protocol.constants import Adaptor
from foldcheck.protocol.fold_engine import Form
from foldcheck.protocol.results import FAILURE, IN_PLACE, FoldResults, ProtocolError

WRONG_FOLDERS = {}


def breaks(rule, method):
    """The function stands in for a method of `Folder`, and gets the right one as `right`."""

    def decorator(function):
        def wrong(self, *arguments, **keywords):
            right = getattr(Folder, method).__get__(self)
            return function(right, *arguments, *keywords.values())

        WRONG_FOLDERS[rule] = type(rule, (Folder,), {method: wrong})

    return decorator


def swallows(rule, method, instead=None):
    @breaks(rule, method)
    def _(right, *arguments):
        try:
            return right(*arguments)
        except ProtocolError as error:
            if error.rule != rule:
                raise
            return instead


def alters(rule, method, change):
    """`change` gets the right answer, and then the method's arguments."""
    breaks(rule, method)(lambda right, *arguments: change(right(*arguments), *arguments))


swallows("form-results-excludes-vector", "select_fold")
swallows("form-results-excludes-one-result", "select_fold")
swallows("form-single-needs-one-result", "select_fold")
swallows("error-slot-count", "normalize", FAILURE)
swallows("error-value-type", "check_slots")
swallows("error-legacy-null", "call", FAILURE)
swallows("error-not-a-constant", "build")
swallows("error-constant-type", "build")
swallows("error-results-not-empty", "legacy_try_fold", False)


def _clearing_operands(when):
    def change(answer, op, *_):
        if when(answer):
            op.operands = []
        return answer

    return change


alters("result-failure-is-pure", "dispatch", _clearing_operands(lambda r: not r.succeeded))
alters("result-in-place-is-local", "dispatch", _clearing_operands(lambda r: r.in_place))
alters("tryfold-creates-nothing", "try_fold", _clearing_operands(lambda r: r.slots))
alters("materialize-leaves-op", "materialize", _clearing_operands(bool))
alters("form-selection", "select_fold", lambda hook, folds, _: folds[-1] if folds else None)
alters(
    "result-partial",
    "drop",
    lambda r, *_: r if r.replaces_all else FoldResults(in_place=r.in_place),
)
alters("result-slot-kinds", "drop", lambda r, *_: FoldResults(*r.slots[::-1], in_place=r.in_place))
alters("result-zero-results", "dispatch", lambda r, op, _: r if op.results else FAILURE)
alters("result-bit-independent", "drop", lambda r, *_: FoldResults(*r.slots) if r.slots else r)
alters(
    "normalize-idempotent",
    "normalize",
    lambda r, _, raw: FAILURE if raw.slots and not r.slots else r,
)
alters(
    "normalize-all-keep-collapses",
    "normalize",
    lambda r, _, raw: r if r.slots else FoldResults(*[None] * len(raw.slots), in_place=r.in_place),
)
alters(
    "legacy-vector-mapping",
    "call",
    lambda r, hook, *_: FAILURE if hook.form is Form.VECTOR and not r.slots else r,
)
alters(
    "order-unregistered-fails",
    "dispatch",
    lambda r, op, context: r if any(context.hooks(op)[:3]) else IN_PLACE,
)
alters(
    "region-self-use-is-legal",
    "dispatch",
    lambda r, op, _: FAILURE if set(op.operands) & set(op.results) else r,
)
alters("materialize-one-per-result", "materialize", lambda vs, *_: vs and [v for v in vs if v])
alters(
    "materialize-value",
    "materialize",
    lambda vs, op, *_: vs and [op.results[0] if v and not v.owner else v for v in vs],
)
alters(
    "materialize-needs-dialect",
    "materialize",
    lambda vs, op, results, context, _: vs if context.hooks(op).materializer else None,
)
alters("legacy-fold-view", "legacy_fold", lambda ok, op, context, slots: bool(slots))
breaks("tryfold-repeats-in-place", "stops")(lambda right, results: True)
breaks("materialize-cleanup", "discard")(lambda right, built, context: None)
breaks("materialize-insert-order", "commit")(lambda right, built, ctx: right(built[::-1], ctx))
breaks("legacy-tryfold-passthrough", "legacy_succeeds")(lambda right, r: right(r) and bool(r.slots))
breaks("legacy-tryfold-constants-list", "legacy_try_fold")(lambda right, *a: right(*a[:3], []))
breaks("order-constant-operands", "call")(
    lambda right, hook, op, constants: right(hook, op, Adaptor([None] * len(constants)))
)
breaks("materialize-attribute", "build")(
    lambda right, op, attribute, type, context: right(op, attribute, op.results[0].type, context)
)


@breaks("normalize-attribute-unchecked", "check_slots")
def _(right, op, slots):
    right(op, slots)
    if any(slot and not isinstance(slot, Value | IntegerAttr) for slot in slots):
        raise ProtocolError("error-value-type", "a string is no integer")


@breaks("order-one-call-each", "shared_fold")
def _(right, *arguments):
    first = right(*arguments)
    return first if first.succeeded else right(*arguments)


@breaks("tryfold-bound-keeps-changes", "settle")
def _(right, op, context):
    before = op.attributes
    results = right(op, context)
    if results is None:
        op.attributes = before
    return results


@breaks("region-self-fold-terminates", "settle")
def _(right, op, context):
    right.__self__.bound = 1000 if set(op.operands) & set(op.results) else 64
    return right(op, context)


@breaks("legacy-tryfold-full", "legacy_try_fold")
def _(right, op, context, values, constants):
    ok = right(op, context, values, constants)
    values.reverse()
    return ok


@breaks("legacy-tryfold-materialize-failure", "legacy_try_fold")
def _(right, op, context, values, constants):
    return right(op, context, values, constants) or bool(context.requests)


class StopsAtDrop(Folder):
    def dispatch(self, op, context):
        self.dropped = False
        return super().dispatch(op, context)

    def drop(self, op, results):
        self.dropped = not super().drop(op, results).slots
        return super().drop(op, results)

    def runs_traits(self, results):
        return not self.dropped and super().runs_traits(results)


class LastTraitFirst(Folder):
    def dispatch(self, op, context):
        class Reversed:
            def hooks(self, op):
                return context.hooks(op)._replace(traits=context.hooks(op).traits[::-1])

        return super().dispatch(op, Reversed())


class SharesConstants(Folder):
    def materialize(self, op, results, context, live_only):
        self.built = {}
        return super().materialize(op, results, context, live_only)

    def build(self, op, attribute, type, context):
        if (attribute, type) not in self.built:
            self.built[attribute, type] = super().build(op, attribute, type, context)
        return self.built[attribute, type]


WRONG_FOLDERS["drop-then-continue"] = StopsAtDrop
WRONG_FOLDERS["order-first-trait-wins"] = LastTraitFirst
WRONG_FOLDERS["materialize-no-sharing"] = SharesConstants
