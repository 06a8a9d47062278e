"""Runs a region that does more than yield at the end of its first block."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from foldcheck.errors import Unsupported
from foldcheck.ir import Region
from foldcheck.terms import Datum

if TYPE_CHECKING:
    from foldcheck.dialects.runtime.context import Context


def run_graph(ctx: "Context", region: Region, arguments: Sequence[Datum]) -> list[Any]:
    last = ctx.run_block(region[0], arguments)
    raise Unsupported(f"{last.name} has no meaning", last.name)
