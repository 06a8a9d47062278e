"""Makes a function of one side of a group of gaps, with an op for all the code around them."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from foldcheck.errors import Unsupported
from foldcheck.ir import UNIT, Attribute, Block, Operation, Value, make_function, types_of
from foldcheck.ir.modules import MODULES
from foldcheck.ir.operations import used_by
from foldcheck.oracles.local.gaps import Gap, Gaps
from foldcheck.semantics.function_attributes import IN_ANY_THREAD, of_the_body
from foldcheck.semantics.monotony import Fragile
from foldcheck.semantics.shared_code import SharedCode, SharedOperation

_NAME = "a fragment"


class Setting(NamedTuple):
    """What the whole program says of each fragment: its `modules`, and whether it `misaligns`.

    An input that has ops of `llvm` may make undef, and hand it to any fragment.
    """

    index_width: int
    modules: Attribute | None
    misaligns: bool
    has_undef: bool
    fragile: Fragile


class Fragment:
    """`side` is 0 for the input and 1 for the output."""

    def __init__(self, gaps: Gaps, group: Sequence[Gap], side: int, setting: Setting) -> None:
        self.gaps, self.group, self.side, self.modules = gaps, group, side, setting.modules
        self.given = partial(gaps.given, group=set(group))
        self.attributes = {"misaligns": UNIT} if setting.misaligns else {}

    def function(self, whole: Operation) -> Operation:
        """What is said of the body of the `whole` function is said of this part too."""
        body = Block((), [*self._code(self.group, 0, {}), Operation("func.return")])
        function = make_function(_NAME, [body], ())
        around = {} if self.modules is None else {MODULES: self.modules}
        function.attributes = {
            **of_the_body(whole),
            **function.attributes,
            **around,
            IN_ANY_THREAD: UNIT,
        }
        return function

    def _code(self, group: Sequence[Gap], depth: int, copies: dict[Any, Any]) -> list[Operation]:
        """Of gaps in order, from the innermost block that holds them all."""
        first, last = group[0].place, group[-1].place
        while depth + 1 < min(len(first), len(last)) and first[depth] == last[depth]:
            depth += 1
        code = []
        for _, alike in groupby(group, key=lambda gap: gap.place[depth]):
            if len((inner := list(alike))[0].place) == depth + 1:
                code += self._gap(inner[0], copies)
            else:
                body = [*self._code(inner, depth + 1, dict(copies)), Operation("scf.yield")]
                code.append(SharedOperation(SharedCode.name, regions=[[Block((), body)]]))
        return code

    def _gap(self, gap: Gap, copies: dict[Any, Any]) -> list[Operation]:
        """Shared code gives what either side's ops need, and is given their outputs."""
        side, needed = self.side, filter(None, map(self.given, gap.needs(0) + gap.needs(1)))
        new = [value for value in dict.fromkeys(needed) if value not in copies]
        code: list[Operation] = [
            SharedOperation(SharedCode.name, (), types_of(new), self.attributes)
        ]
        copies.update(zip(new, code[0].results, strict=True))

        def fetch(values: Sequence[Value]) -> list[Value]:
            for value in values:
                if twin := self.given(value):
                    copies[value] = copies[twin]
                elif value not in copies:
                    if value not in self.gaps.constants or value.owner is None:
                        raise Unsupported("a value is used before it is defined")
                    code.append(value.owner.clone(copies))
            return [copies[value] for value in values]

        for op in gap.ops[side]:
            fetch(used_by(op))
            code.append(op.clone(copies))
        outputs = fetch([pair[side] for pair in gap.outputs])
        return [*code, SharedOperation(SharedCode.name, outputs)]
