"""Mutations that add an op anywhere in a function, or move ops and blocks."""

from collections.abc import Sequence
from contextlib import suppress

from foldcheck.dialects import Constraint, Discard, Op
from foldcheck.ir import (
    I1,
    Block,
    Operation,
    Type,
    TypeAttr,
    Value,
    function_type,
    is_constant,
    types_of,
)
from foldcheck.semantics import registry
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.mutations.mutant import Mutant

_TRIES = 5


class _Graft(FunctionBuilder):
    """Draws an op on the element and extents of `type`, and on what it can take of `offered`."""

    def __init__(self, mutant: Mutant, type: Type, offered: Sequence[Value]) -> None:
        super().__init__(mutant.grammar, mutant.draw)
        self._offered, self._old = list(offered), mutant.leaves
        self.elements, self.extents = [type.element], [*filter(None, getattr(type, "shape", ()))]

    def grow(self, count: int, among: Sequence[type[Op]] | None = None) -> None:
        if self.depth:
            super().grow(count, among)

    def value(self, wanted: Constraint | Type) -> Value:
        fits = wanted.accepts if isinstance(wanted, Constraint) else lambda type: type is wanted
        if self._offered and fits(self._offered[0].type):
            return self._offered.pop()
        type = wanted.draw(self) if isinstance(wanted, Constraint) else wanted
        old = [value for value in self._old if value.type is type]
        return self.draw.pick(old) if old and self.draw.chance(0.6) else self.argument(type)


def new_producer(mutant: Mutant, liked: Sequence[type[Op]] = (), user: str = "") -> None:
    """An operand, of an op named `user` if there is one, comes from a new op of its type.

    That op takes the old operand or a new argument. It is one of `liked`, or else a cast or an op
    of the user's dialect.
    """
    draw = mutant.draw
    users = [op for op in mutant.ops if op.operands and op.name != "func.return"]
    op = draw.pick([op for op in users if op.name == user] or users)
    for _ in range(_TRIES):
        place = _any_place(mutant, op)
        old = op.operands[place]
        is_leaf = old.owner is None or is_constant(old.owner)
        seed = Value(old.type) if is_leaf and not draw.chance(0.2) else old
        with suppress(Discard):
            graft = _Graft(mutant, old.type, [] if is_leaf and draw.chance(0.3) else [seed])
            graft.entry.arguments += [seed] * (seed is not old)
            cls = draw.pick(liked or _producers(mutant, op, old.type))
            try:
                result = _result_like(old, cls.generate(graft), graft)
            except Exception:  # A generator or a check may never have met such operands.
                continue
            _add(mutant, graft, old)
            op.operands[place] = result
            return
    raise Discard


def _any_place(mutant: Mutant, op: Operation) -> int:
    """Mostly one that no op feeds yet. Each type is as likely, however many indices there are."""
    draw, leaves = mutant.draw, mutant.leaves
    free = [value for value in op.operands if value in leaves]
    values = free if free and not draw.chance(0.3) else op.operands
    type = draw.pick([*dict.fromkeys(types_of(values))])
    return draw.pick([n for n, v in enumerate(op.operands) if v.type is type and v in values])


def sibling_producer(mutant: Mutant) -> None:
    """One operand comes from a copy of what makes another, with the same operands and its type."""
    op, place, model = mutant.draw.pick([
        (op, place, model.owner)
        for op in mutant.ops
        for model in op.operands
        if model.owner and model.owner.operands and len(model.owner.results) == 1 and op.results
        for place, other in enumerate(op.operands)
        if other.type is not model.type and type(other.type) is type(model.type)
    ])  # fmt: skip
    sibling = model.clone()
    sibling.result.type = op.operands[place].type
    block = next(b for b in mutant.program.function.blocks() if op in b.operations)
    block.operations.insert(block.operations.index(op), sibling)
    op.operands[place] = sibling.result


def _producers(mutant: Mutant, user: Operation, type: Type) -> list[type[Op]]:
    cast = registry.lookup(f"{getattr(type, 'keyword', '')}.cast")
    ops = [cast] if cast and mutant.draw.chance(0.5) else registry.all_ops(user.dialect)
    return [op for op in ops if can_generate(op) and mutant.grammar.knows(op.name)]


def _result_like(old: Value, op: Operation, graft: _Graft) -> Value:
    """A generator cannot be told its result type, so one of the right kind is replaced.

    An argument of the wanted type takes the replaced one, which turns a conversion round.
    """
    if len(graft.region) > 1 or op not in graft.entry.operations:
        raise Discard
    if exact := [value for value in op.results if value.type is old.type]:
        return graft.draw.pick(exact)
    result = graft.draw.pick([v for v in op.results if type(v.type) is type(old.type)])
    if op.regions and result.type.element is not old.type.element:
        raise Discard
    swap = {result.type: old.type, old.type: result.type}
    for value in (result, *graft.entry.arguments):
        value.type = swap.get(value.type, value.type)
    if declared := registry.lookup(op.name):
        declared(op).check()
    return result


def _add(mutant: Mutant, graft: _Graft, after: Value) -> None:
    """Its ops go where `after` is defined, which dominates every use of that."""
    program = mutant.program
    used = {v for op in graft.entry.operations for x in (op, *op.walk()) for v in x.operands}
    mutant.add_arguments([value for value in graft.entry.arguments if value in used])
    for block in program.function.blocks():
        if after in block.arguments or after.owner in block.operations:
            at = block.operations.index(after.owner) + 1 if after.owner else 0
            while at < len(block.operations) and is_constant(block.operations[at]):
                at += 1
            block.operations[at:at] = graft.entry.operations
            break
    program.entry.operations[:0] = graft.constants.values()
    program.symbols = {**graft.symbols, **program.symbols}


def guarded(mutant: Mutant) -> None:
    """An op moves into a branch of its own, on a condition that is in use or a new one."""
    draw, entry = mutant.draw, mutant.program.entry
    op = draw.pick([op for op in entry.operations[:-1] if not is_constant(op)])
    if "scf" not in mutant.grammar.dialects or not mutant.grammar.knows("scf.if"):
        raise Discard
    new, others = Value(I1), [Value(value.type) for value in op.results]
    condition = draw.pick([new, *(value for value in entry.arguments if value.type is I1)])
    mutant.add_arguments([new] * (condition is new) + others)
    then = Block((), [op, Operation("scf.yield", op.results)])
    otherwise = [Block((), [Operation("scf.yield", others)])] if others else []
    branch = Operation("scf.if", [condition], types_of(op.results), regions=[[then], otherwise])
    changes = dict(zip(op.results, branch.results, strict=True))
    for user in mutant.program.function.walk():
        user.operands = [changes.get(value, value) for value in user.operands]
    entry.operations[entry.operations.index(op)] = branch


def other_block_order(mutant: Mutant) -> None:
    """A driver visits blocks as they are listed, so this changes which rule comes first."""
    owners = (mutant.program.function, *mutant.ops)
    region = mutant.draw.pick([region for op in owners for region in op.regions if len(region) > 2])
    region[1:] = [region[1 + n] for n in mutant.draw.permutation(len(region) - 1)]


def only_one(mutant: Mutant, name: str) -> None:
    """Of a function with no effects, one last op of this name stays, with what feeds it."""
    entry = mutant.program.entry
    *body, end = entry.operations
    if end.name != "func.return" or not all(op.results and not op.regions for op in body):
        raise Discard
    last = [op for op in body if op.name == name and op.results[0] in end.operands]
    end.operands = list(mutant.draw.pick(last).results)
    live = set(end.operands)
    for op in reversed(body):
        if live.isdisjoint(op.results):
            entry.operations.remove(op)
        else:
            live.update(op.operands)
    function, inputs = mutant.program.function, mutant.program.type.inputs
    new = TypeAttr(function_type(inputs, (*types_of(end.operands),)))
    function.attributes = {**function.attributes, "function_type": new}
