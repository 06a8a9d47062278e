"""What no meaning has read must be the same on both sides."""

from collections.abc import Callable, Iterator, Mapping

from foldcheck.ir import Operation, Program, SymbolAttr, same_structure, types_of
from foldcheck.ir.modules import MODULES
from foldcheck.ir.symbols import is_public, paths_in, reached
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.assumptions import covers_every_call
from foldcheck.semantics.behaviour import Behaviour
from foldcheck.semantics.function_attributes import (
    OF_ARGUMENTS,
    has_unchecked_promise,
    may_return_twice,
    unread_attributes,
    without_meaning,
)

_CALLS_ITSELF = Reason(
    Ground.UNMODELLED, "it may call itself on arguments that its caller is assumed not to give"
)
_UNCHECKED = Reason(Ground.UNMODELLED, "what its attributes promise of a pointer was not checked")
_RETURNS_TWICE = Reason(Ground.UNMODELLED, "a call may return twice")


def unaccounted(source: Behaviour, target: Behaviour) -> Iterator[Reason]:
    """The ops of the body need no audit here: what has no meaning is in the trace."""
    before, after = source.run.program, target.run.program
    # An op with no meaning may leave the function, unchecked by what its attributes promise.
    unseen = [*source.run.record.uninterpreted, *target.run.record.uninterpreted]
    may_leave = any(op.regions or op.successors or not op.results for op in unseen)
    unread = unread_attributes if may_leave else without_meaning
    changes = list(outside_the_body(before.function, after.function, unread))
    if before.symbols or after.symbols:
        old, new = _known_by_name(source), _known_by_name(target)
        for name in sorted(old | new):
            # A symbol that only one side names makes an event or a write that the other lacks.
            is_shared = name in old & new or (name in before.symbols and name in after.symbols)
            if is_shared and not _is_same_symbol(before, after, name):
                changes.append(f"@{name}, or a symbol that it uses,")
    for what in changes:
        yield Reason(Ground.UNMODELLED, f"{what} has changed, and what that does was not judged")
    if _may_call_itself_unseen(source) and not covers_every_call(source.run, before.type.inputs):
        yield _CALLS_ITSELF
    if after.symbols or target.events or OF_ARGUMENTS in after.function.attributes:
        yield from beyond_the_model(after)


def beyond_the_model(output: Program) -> Iterator[Reason]:
    """The attributes that bear on all of a function, wherever they stand, and that no run heeds."""
    if any(has_unchecked_promise(top, output.walk()) for top in output.tops):
        yield _UNCHECKED
    if any(map(may_return_twice, (*output.tops, *output.walk()))):
        yield _RETURNS_TWICE


def outside_the_body(
    before: Operation,
    after: Operation,
    unread: Callable[[Operation], Mapping[str, object]] = unread_attributes,
) -> Iterator[str]:
    if before.attributes != after.attributes:
        old, new = unread(before), unread(after)
        for key in sorted(old.keys() | new.keys()):
            if old.get(key) != new.get(key):
                yield "an attribute of its module" if key == MODULES else f"its attribute {key}"
        if before.attributes.get("function_type") != after.attributes.get("function_type"):
            yield "its type"
        if is_public(before) and not is_public(after):
            yield "its visibility"
    if before.name != "func.func":
        old_types, new_types = (types_of(op.regions[0][0].arguments) for op in (before, after))
        rests = (Operation("rest", op.operands, regions=op.regions[1:]) for op in (before, after))
        if old_types != new_types or not same_structure(*rests):
            yield "an argument of its body, or a further region,"


def _known_by_name(side: Behaviour) -> set[str]:
    """Each symbol that is named anywhere, but as what an op with a meaning calls or loads."""
    program, record = side.run.program, side.run.record
    names = set(record.unread_symbols)
    is_closed = not (side.events or record.uninterpreted or names)
    if not is_closed or program.type.text.count("->") > 1:
        names |= record.function_pointers
    unrun = Operation("rest", regions=program.function.regions[1:])
    names.update(name for op in unrun.walk() for path in paths_in(op) for name in path)
    for top in program.tops:
        for op in (top, *top.walk()):
            if paths := paths_in(op):
                declared = side.run.scenario.options.declaration(op)
                for field in declared.attribute_fields if declared and declared.meaning else ():
                    if type(value := op.attributes.get(field.name)) is SymbolAttr:
                        paths.remove((value.name,))
                names.update(name for path in paths for name in path)
    return names


def _may_call_itself_unseen(side: Behaviour) -> bool:
    """Such a call counts as the same on both sides, by induction on the depth of calls.

    That is sound only if the proof covers all that the call may be handed.
    """
    program, record = side.run.program, side.run.record
    if not (record.unread_symbols or record.function_pointers):
        return False
    names, table = _known_by_name(side), {**program.symbols, program.name: program.function}
    unseen = [table[name] for name in names if name in table]
    return program.name in names or program.name in reached(unseen, table)


def _is_same_symbol(before: Program, after: Program, name: str) -> bool:
    roots = before.symbols.get(name), after.symbols.get(name)
    if roots[0] is None or roots[1] is None:
        return roots[0] is roots[1]
    old = {name: roots[0], **reached([roots[0]], before.symbols)}
    new = {name: roots[1], **reached([roots[1]], after.symbols)}
    return old.keys() == new.keys() and all(same_structure(op, new[key]) for key, op in old.items())
