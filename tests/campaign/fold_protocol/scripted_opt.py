"""Stands in for an `mlir-opt` that has LLVM's scripted test ops, which no release does.

It reads the ops' attributes by itself, and folds with the embedded engine under `$FAULT`.
"""

import os
import re
import sys

from foldcheck.engines.embedded import EmbeddedEngine
from foldcheck.ir import UNIT, Attribute, StringAttr, integer_attr, read_program
from foldcheck.protocol.cases import scripted_constant
from foldcheck.protocol.fold_engine import FoldContext, Form, Hook, Hooks
from foldcheck.protocol.results import FAILURE, IN_PLACE, FoldResults


def results_hook(prefix):
    def call(op, constants):
        attributes = op.attributes = dict(op.attributes)
        if count := attributes.pop(f"{prefix}_in_place_count", None):
            if count.bits > 1:
                attributes[f"{prefix}_in_place_count"] = integer_attr(count.bits - 1)
            return IN_PLACE
        if prefix not in attributes:
            return FAILURE
        slots = [slot(op, constants, item) for item in attributes[prefix].items]
        return FoldResults(*slots, in_place=bool(attributes.pop(f"{prefix}_with_in_place", None)))

    return call


def slot(op, constants, item):
    kind, _, index = item.value.partition(":") if isinstance(item, StringAttr) else ("", "", "")
    if not index:
        return None if item is UNIT else item
    attributes = [constant and constant.attribute for constant in constants]
    return {"result": op.results, "operand": op.operands}.get(kind, attributes)[int(index)]


def vector_hook(prefix):
    def call(op, constants, slots):
        results = results_hook(prefix)(op, constants)
        slots += results.slots
        return results is not FAILURE

    return Hook(Form.VECTOR, call)


def materializer(attribute, type):
    return None if isinstance(attribute, StringAttr) else scripted_constant(attribute, type)


class Context(FoldContext):
    def __init__(self, function):
        self.function = function

    def hooks(self, op):
        hooks = Hooks(None, (), vector_hook("dialect_fold"), materializer, "constant" in op.name)
        if op.name != "test.fold_dispatch":
            return hooks
        fold = Hook(Form.RESULTS, results_hook("fold"))
        return hooks._replace(fold=fold, traits=(vector_hook("legacy_trait_fold"),))

    def is_live(self, value):
        return any(value in op.operands for op in self.function.walk())

    def insert(self, constant):
        pass

    destroy = insert


def remarks(chunk, folder):
    function = read_program(chunk.partition("\nmodule ")[0]).function
    (op,) = [op for op in function.walk() if op.name.startswith("test.fold_dispatch")]
    context = Context(function)

    def listed(entries, null):
        names = {value: f"result {n}" for n, value in enumerate(op.results)}
        names |= {value: f"operand {n}" for n, value in enumerate(op.operands)} | {None: null}
        texts = [e if isinstance(e, Attribute) else names.get(e) or e.owner.name for e in entries]
        return f"[{', '.join(map(str, texts))}]"

    results = (folder.try_fold if "api =" in chunk else folder.dispatch)(op, context)
    words = [listed(results.slots, "keep")] * bool(results.slots) + ["in place"] * results.in_place
    yield f"fold: {' '.join(words) or 'failure'}"
    if '"materialize"' in chunk:
        values = folder.materialize(op, results, context, "live_only" in chunk)
        yield f"materialized: {'failure' if values is None else listed(values, 'none')}"


if __name__ == "__main__":
    folder = EmbeddedEngine(os.environ.get("FAULT")).folder
    for chunk in filter(str.strip, sys.stdin.read().split("// -----")):
        place = re.search(r'loc\("(\w+)"', chunk)[1]
        for remark in remarks(chunk, folder):
            print(f"{place}:0:0: remark: {remark}", file=sys.stderr)
