"""What stands in for MLIR's verifier: scopes, and the signatures of the ops that were changed."""

from collections.abc import Callable, Iterable, Sequence

from foldcheck.errors import UnknownAttribute, Unsupported
from foldcheck.ir import Operation, Region, Value
from foldcheck.semantics import registry


def misfit(ops: Iterable[Operation]) -> tuple[Operation, str] | None:
    """The first op that does not fit its declaration, and why."""
    for op in ops:
        op_class = registry.lookup(op.name)
        try:
            if op_class:
                op_class(op).check()
        except UnknownAttribute:
            continue
        except Unsupported as error:
            return op, f"{op.name} does not fit its declaration: {error.reason}"
    return None


def out_of_scope(
    function: Operation, is_ordered: Callable[[Operation], bool]
) -> tuple[Operation, str] | None:
    """The first op that uses a value which it cannot see. Across blocks, order is not checked."""
    visible: set[Value] = set()

    def search(regions: Sequence[Region], ordered: bool) -> Operation | None:
        for region in regions:
            ops = [op for block in region for op in block.operations]
            arguments = [value for block in region for value in block.arguments]
            results = [value for op in ops for value in op.results]
            visible.update(arguments, () if ordered and len(region) == 1 else results)
            for op in ops:
                if not visible.issuperset(op.operands):
                    return op
                if op.regions and (inner := search(op.regions, is_ordered(op))):
                    return inner
                visible.update(op.results)
            visible.difference_update(arguments, results)
        return None

    user = search(function.regions, True)
    return (user, f"{user.name} uses a value that is not defined there") if user else None
