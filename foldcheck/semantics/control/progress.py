"""What it means that a loop has no end.

In MLIR it excuses whatever the output does. In LLVM it is an event, unless the loop must progress.
"""

from collections.abc import Sequence

from foldcheck.ir import Block
from foldcheck.ir.syntax import split_list
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.context import Context
from foldcheck.semantics.effects import function_attrs
from foldcheck.semantics.own_attributes import is_llvm_function
from foldcheck.semantics.trace import Label
from foldcheck.terms import FALSE, TRUE

_PARTLY = Reason(Ground.LOOP, "only some of the loops of a nest with no end must progress")


def never_end(ctx: Context, cycle: Sequence[Block]) -> None:
    """The run stays for ever in these blocks, each of which comes after those that dominate it."""
    is_llvm = not ctx.stance.is_concrete and is_llvm_function(ctx.program.function)
    demands = _must_progress(ctx, cycle) if is_llvm else {True}
    if False not in demands:
        ctx.diverges |= ctx.running
    elif True not in demands:
        ctx.emit(Label("a loop with no end"))
    else:
        ctx.assume(FALSE, _PARTLY)
    ctx.stop_if(TRUE)


def _must_progress(ctx: Context, cycle: Sequence[Block]) -> set[bool]:
    """The answers for its loops. `willreturn` binds callees too, and `mustprogress` does not."""
    names = [ctx.program.name, *(name for name, _ in ctx.calls)]
    attrs = [function_attrs(ctx.symbol(name)) for name in names]
    if "mustprogress" in attrs[-1] or any("willreturn" in each for each in attrs):
        return {True}
    found = set()
    for place, block in enumerate(cycle):
        branch = block.operations[-1]
        heads = set(branch.successors).intersection(cycle[: place + 1])
        if heads:
            # The loops that follow a transformation have fields of the same name, further in.
            fields = str(branch.attributes.get("loop_annotation")).partition("<")[2][:-1]
            found.add("mustProgress = true" in map(str.strip, split_list(fields)))
        if len(heads) > 1:
            # Its annotation is for one of the loops that it closes.
            found.add(False)
    return found
