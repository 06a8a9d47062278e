"""An op or a short chain, lifted out of the program. Most faults need no more."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from foldcheck.findings.features import form_of, uses_own_result
from foldcheck.ir import Block, Operation, Program, Value, is_constant
from foldcheck.reduce.edits.draft import WHOLE, Draft, Edit, inner_ops, used_values

_DEPTHS = 3
_MAX_DEPTH = 12
_LONG = 32


def pieces(program: Program, after: Program | None = None) -> Iterator[Edit]:
    """Each op alone, with its producers, with theirs, and with all that it needs: least first.

    Given what the engine made of the program, only those that end in an op which it rewrote.
    """
    yield from _halves(program)
    ops, used = [*program.function.walk()], used_values(program.function)
    places = {op: place for place, op in enumerate(ops)}
    found: list[tuple[int, int, Operation, set[Operation]]] = []
    rewritten = Counter(map(form_of, ops)) - Counter(
        map(form_of, after.function.walk() if after else ())
    )
    for root in inner_ops(program):
        is_suspect = not is_constant(root) and (root.regions or form_of(root) in rewritten)
        for depth, cone in enumerate(_cones(root) if is_suspect else ()):
            size = sum(1 + len([*op.walk()]) for op in cone if not is_constant(op))
            found.append((size, depth, root, cone))
    for _, _, root, cone in sorted(found, key=lambda piece: piece[:2]):
        chosen = sorted(cone, key=places.__getitem__)
        if uses_own_result(chosen):
            is_in_graph = any(op.name == "builtin.module" and root in op.walk() for op in ops)
            yield Edit(partial(_in_graph_region if is_in_graph else _in_dead_block, chosen), WHOLE)
        else:
            results = [value for value in root.results if value in used] or root.results
            yield Edit(partial(keep_only, chosen, results), WHOLE)


def prefixes(program: Program) -> Iterator[Edit]:
    """Up to an op whose result a later one takes, with that result returned instead.

    Unlike a piece, this keeps the effects on the way, so it is for functions that have some.
    """
    ops = program.entry.operations[:-1]
    has_effects = not all(op.results for op in ops)
    taken = {value for op in ops if has_effects for value in op.operands}
    for place, op in enumerate(ops):
        if not is_constant(op) and (results := [v for v in op.results if v in taken]):
            yield Edit(partial(keep_only, ops[: place + 1], results), WHOLE)


def _halves(program: Program) -> Iterator[Edit]:
    """Of a long function, which has too many pieces to try them all."""
    ops = program.entry.operations[:-1]
    for quarter in range(3 if len(ops) > _LONG else 0):
        end = (quarter + 2) * len(ops) // 4
        half = {*ops[quarter * len(ops) // 4 : end]}
        read = {v for op in half for user in (op, *op.walk()) for v in user.operands}
        kept = [op for op in ops[:end] if op in half or is_constant(op)]
        results = [v for op in kept if not is_constant(op) for v in op.results if v not in read]
        yield Edit(partial(keep_only, kept, results), WHOLE)


def _cones(root: Operation) -> Iterator[set[Operation]]:
    cone, edge, depth = {root}, {root}, 0
    while edge and depth < _MAX_DEPTH:
        producers = {producer for op in edge for producer in _producers(op)} - cone
        edge = {op for op in producers if not is_constant(op)}
        if depth < _DEPTHS or not edge:
            yield cone | (producers - edge)
        cone, depth = cone | producers, depth + 1


def _producers(op: Operation) -> set[Operation]:
    within = {op, *op.walk()}
    return {value.owner for user in within for value in user.operands if value.owner} - within


def keep_only(ops: list[Operation], results: list[Value], draft: Draft) -> None:
    end = Operation("func.return", [draft[value] for value in results])
    draft.entry.operations = [*(draft[op] for op in ops), end]
    draft.function.regions = [[draft.entry]]


def _in_graph_region(ops: list[Operation], draft: Draft) -> None:
    keep_only([], [], draft)
    body = Block((), [draft[op] for op in ops])
    draft.entry.operations.insert(0, Operation("builtin.module", regions=[[body]]))
    draft.keep(body.operations)


def _in_dead_block(ops: list[Operation], draft: Draft) -> None:
    keep_only([], [], draft)
    dead = Block((), [*(draft[op] for op in ops), Operation("func.return")])
    draft.function.regions[0].append(dead)
    draft.keep(dead.operations)
