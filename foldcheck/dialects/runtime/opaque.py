"""What stands in for an op that has no meaning."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from foldcheck.errors import Unsupported
from foldcheck.ir import Operation
from foldcheck.terms import Datum

if TYPE_CHECKING:
    from foldcheck.dialects.runtime.context import Context


def stand_in(
    ctx: "Context", op: Operation, operands: Sequence[Datum], missing: Unsupported
) -> Sequence[Datum]:
    raise missing
