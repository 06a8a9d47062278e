"""Parts of a program, for the engine to fold alone. Its right steps then need not be shown."""

from collections.abc import Iterator
from typing import NamedTuple

from foldcheck.findings.features import computing_ops
from foldcheck.ir import Operation, Program, Value, is_constant
from foldcheck.reduce.edits.draft import WHOLE, Draft, Edit
from foldcheck.reduce.edits.pieces import keep_only


class Part(NamedTuple):
    """`program` computes the results of `root` from `inputs`, which are values of the whole."""

    program: Program
    root: Operation
    inputs: list[Value]

    def is_simplified_in(self, folded: Program) -> bool:
        return (
            len(folded.function.regions[0]) == 1
            and folded.type is self.program.type
            and not folded.same_as(self.program)
            and len(computing_ops(folded)) <= len(computing_ops(self.program))
        )

    def splice(self, folded: Program) -> Edit:
        """Puts what the engine made of this part in its place."""

        def apply(draft: Draft) -> None:
            body = folded.clone().entry
            draft.substitute(draft[self.root], body.operations[:-1])
            draft.replace(draft[self.root].results, body.operations[-1].operands)
            draft.replace(body.arguments, [draft[value] for value in self.inputs])

        return Edit(apply, WHOLE)


def parts(program: Program) -> Iterator[Part]:
    """Each op with all that it needs, with its producers only, and alone."""
    size, ops = len(computing_ops(program)), program.entry.operations
    for op in ops[:-1]:
        if op.results and not is_constant(op):
            first = _computed(op.operands)
            second = _computed([v for value in first if value.owner for v in value.owner.operands])
            for cut in dict.fromkeys([(), second, first]):
                draft = Draft(program)
                keep_only(ops[: ops.index(op) + 1], op.results, draft)
                draft.cut([draft[value] for value in cut])
                part = draft.finish(keep_arguments=True)
                if len(computing_ops(part)) < size:
                    yield Part(part, op, [*program.entry.arguments, *cut])


def _computed(values: list[Value]) -> tuple[Value, ...]:
    return tuple(v for v in dict.fromkeys(values) if v.owner and not is_constant(v.owner))
