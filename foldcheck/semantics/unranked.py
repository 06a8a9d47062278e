"""Gives a rank to a value whose type has none."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from foldcheck.ir import ShapedType, UnrankedType, parse_type

if TYPE_CHECKING:
    from foldcheck.semantics.context import Context

_USUAL_RANKS = (1, 2, 0)


def ranked(ctx: "Context", type: UnrankedType, name: Hashable) -> ShapedType:
    """A type of dynamic extents, of one rank for both sides. Each attempt tries another rank."""
    ctx.sampled("the rank of an unranked value was sampled")
    chosen = ctx.scenario.shared.setdefault("ranks", {})
    if name not in chosen:
        ranks = list(dict.fromkeys([*_ranks_cast_to(ctx, name), *_USUAL_RANKS]))
        chosen[name] = ranks[ctx.scenario.vary() % len(ranks)]
    found = parse_type(type.text.replace("*x", "?x" * chosen[name], 1))
    assert isinstance(found, ShapedType)
    return found


def _ranks_cast_to(ctx: "Context", name: Hashable) -> list[int]:
    """The ranks that the function's casts take for granted, those of argument `name` first."""
    arguments = ctx.program.entry.arguments
    own = arguments[name] if isinstance(name, int) and name < len(arguments) else None
    casts = [
        (op.operands[0] is not own, type.rank)
        for op in ctx.program.function.walk()
        if op.name.endswith(".cast") and op.operands and op.results
        if isinstance(op.operands[0].type, UnrankedType)
        and isinstance(type := op.results[0].type, ShapedType)
    ]
    return [rank for _, rank in sorted(casts)]
