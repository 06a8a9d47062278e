"""Which rewrites a program met: the patterns that an engine names, or else a guess from the ops."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from foldcheck.findings.features import Class, computing_ops, constant_class, is_set, type_classes
from foldcheck.ir import (
    ArrayAttr,
    FloatType,
    IntegerType,
    Operation,
    Program,
    ShapedType,
    Type,
    Value,
    is_constant,
)
from foldcheck.protocol.engine import Engine, Failure, Pattern, Trace

Answer = Program | Failure
ONLY_FOLDED = Trace(True, ())
"""For another pass than `canonicalize`, where it did nothing that folders alone do not."""

DIFFERS = "differs"
"""The name of a rule that stands for whatever the baseline does otherwise with its op."""

_MAX_OPS_OF_A_REWRITE = 3
_MAX_NAMES = 6
_MANY_USERS = 4
_ODD_CLASSES = frozenset[str](
    [Class.DYNAMIC, Class.SCALABLE, Class.FLOAT, Class.TINY_FLOAT, Class.INDEX]
)


class RewriteKind(StrEnum):
    CHAIN = auto()
    SINGLE = auto()
    CONSTANTS = auto()
    IDENTITY = auto()
    PATTERN = auto()
    FOLDING = auto()
    """Under another pass than `canonicalize`, what folders alone do too."""
    DIFFERENCE = auto()
    """What the baseline does otherwise."""


class Rewrite(NamedTuple):
    """One way to meet a `rule`, which is a pattern, or has no name for an op's other rewrites."""

    kind: RewriteKind
    rule: Pattern
    ops: tuple[str, ...] = ()
    made: tuple[str, ...] = ()
    classes: frozenset[str] = frozenset()


def traces_of(
    engine: Engine, pairs: Sequence[tuple[Program, Answer]], tried: Counter[Pattern]
) -> list[Trace | None]:
    """`None` where the engine cannot tell. The patterns that it has are added to `tried`."""
    traces: list[Trace | None] = [None] * len(pairs)
    changed, probes = {}, {}
    for n, (before, after) in enumerate(pairs):
        if isinstance(after, Program) and not before.same_as(after):
            changed[n] = before, after
        elif isinstance(after, Program):
            # An op that is left alone has met all its patterns.
            probes.update(dict.fromkeys([op.name for op in before.function.walk()], n))
    asked = [*changed, *dict.fromkeys(probes.values())]
    coverage = engine.coverage([pairs[n][0] for n in asked])
    tried.update(dict.fromkeys(coverage.tried, 0))
    for n, trace in zip(asked, coverage.traces, strict=False):
        traces[n] = trace
    sides = [side for pair in changed.values() for side in pair]
    if "canonicalize" not in engine.pipeline and (folded := engine.folded_alone(sides)):
        for n, old, new in zip(changed, folded[::2], folded[1::2], strict=True):
            if isinstance(old, Program) and isinstance(new, Program) and old.same_as(new):
                traces[n] = ONLY_FOLDED
    return traces


def can_be_swept(ops: list[Operation]) -> bool:
    """Whether it is one op on floats or several scalars, or a short chain with constants."""
    values = [value for op in ops for value in op.operands]
    if len(ops) == 1:
        is_wide = all(getattr(value.type, "width", 8) >= 8 for value in values[1:])
        has_floats = any(type(value.type) is FloatType for value in (*values, *ops[0].results))
        is_scalar = all(value.type is value.type.element for value in values)
        return len(values) + has_floats > 1 and is_wide and is_scalar
    return (
        len(ops) <= _MAX_OPS_OF_A_REWRITE
        and all(type(value.type) in (IntegerType, FloatType) for value in values)
        and any(type(v.type) is FloatType or (v.owner and is_constant(v.owner)) for v in values)
        and not any(op.regions or op.successors for op in ops)
    )


def rewrites_of(ops: list[Operation], guessed: list[Rewrite], trace: Trace | None) -> list[Rewrite]:
    """Each class of types is a way of its own, so that an odd one is kept to grow from."""
    classes = frozenset().union(*[_classes(v.type) for op in ops for v in op.operands + op.results])
    if trace is ONLY_FOLDED:
        return [Rewrite(RewriteKind.FOLDING, Pattern("", ops[-1].dialect))] if ops else []
    if trace is not None and not trace.is_folded:
        guessed = []
    elif trace is None and not guessed and ops:
        # A pass may move ops, or change only their attributes.
        outer = [op for op in ops if op.regions] or ops
        shape = tuple(sorted({op.name for op in ops}))
        guessed = [Rewrite(RewriteKind.SINGLE, _rule(outer[0]), shape[:_MAX_NAMES])]
    names = tuple(sorted({op.name for op in ops})) if len(ops) <= _MAX_OPS_OF_A_REWRITE else ()
    fired = trace.fired if trace else ()
    context = classes.union(_structure(ops)) if fired else classes
    return [
        *(Rewrite(RewriteKind.PATTERN, pattern, names, (), context) for pattern in fired),
        *(rewrite._replace(classes=classes) for rewrite in guessed),
    ]


def _structure(ops: list[Operation]) -> Iterator[str]:
    """What tells a pattern's branches apart, and the shortest examples would lack."""
    for op in ops:
        if len({v.type.element for v in op.operands if isinstance(v.type, ShapedType)}) > 1:
            yield "mixed elements"
        shapes = [v.type.shape for v in op.operands if isinstance(v.type, ShapedType)]
        if any(len(shape) > 1 and shape[-1] == shape[-2] != 1 for shape in shapes):
            yield "square"
        maps = op.attributes.get("indexing_maps")
        if isinstance(maps, ArrayAttr) and len(set(maps.items)) > 1:
            yield "mixed maps"
        if op.regions and len(ops) <= _MAX_OPS_OF_A_REWRITE:
            fed = [n for n, v in enumerate(op.operands) if v.owner in ops]
            yield from (f"fed at {min(n, 2)}" for n in fed)
    if _has_cycle(ops):
        yield "cycle"


def _has_cycle(ops: list[Operation]) -> bool:
    """Whether a branch leads to a block that is listed no later than its own."""
    seen = set()
    for op in ops:
        if op.successors:
            seen.add(op)
            if any(block.operations[-1] in seen for block in op.successors):
                return True
    return False


def difference_at(op: str, program: Program) -> Rewrite:
    ops = computing_ops(program)
    (way,) = rewrites_of(ops, [], Trace(False, (Pattern(DIFFERS, op),)))
    return way._replace(kind=RewriteKind.DIFFERENCE)


@lru_cache(maxsize=4096)
def _classes(type: Type) -> frozenset[str]:
    shape = getattr(type, "shape", None)
    odd = _ODD_CLASSES.intersection(type_classes(type))
    return odd | {"rank 0"} if shape == () else odd


def changes(ops: list[Operation], after: Program) -> tuple[set[str], list[Rewrite]]:
    """The names of those `ops` that the engine rewrote, and the rewrites that it likely used."""
    balance: dict[str, int] = {}
    for op in ops:
        balance[op.name] = balance.get(op.name, 0) + 1
    left = computing_ops(after)
    for op in left:
        balance[op.name] = balance.get(op.name, 0) - 1
    forms = set(map(_form, left))
    changed = [op for op in ops if balance[op.name] > 0 or _form(op) not in forms]
    changed = changed or _with_other_attributes(ops, left)
    gone = {op.name for op in changed if balance[op.name] > 0}
    made = tuple(sorted([name for name, count in balance.items() if count < 0]))
    # An op that folds by its own operands takes its neighbours along, and would pass for a chain.
    for op in changed:
        if op.name in gone and (alone := _by_its_operands(op)):
            return gone, [alone]
    # The other users of a value keep its op in place.
    users = {op: x for op in ops if len(op.operands) <= 2 for x in op.operands if x.owner is ops[0]}
    if len(users) >= _MANY_USERS:
        return gone, [_chain(ops[0], op, link, ()) for op, link in users.items() if op in changed]
    chains = [
        _chain(value.owner, op, value, made)
        for op in changed
        for value in op.operands
        if value.owner and value.owner.name in gone and not is_constant(value.owner)
        if op.name in gone or made or len(ops) == 2
    ]
    gone = gone or {op.name for op in changed}
    if chains or len(gone) > _MAX_OPS_OF_A_REWRITE:
        return gone, chains if len(chains) < _MAX_OPS_OF_A_REWRITE else []
    outlines = sorted({_outline(op) for op in changed if op.name in gone})
    last = [op for op in changed if op.name in gone][-1:]
    return gone, [Rewrite(RewriteKind.SINGLE, _rule(op), tuple(outlines), made) for op in last]


def _with_other_attributes(ops: list[Operation], left: list[Operation]) -> list[Operation]:
    """A folder may change nothing else."""
    stated = {(op.name, *item) for op in left for item in op.attributes.items()}
    return [
        op
        for op in ops
        if any(is_set(old) and (op.name, k, old) not in stated for k, old in op.attributes.items())
    ]


def _chain(first: Operation, second: Operation, link: Value, made: tuple[str, ...]) -> Rewrite:
    outlines = _outline(first), _outline(second, link)
    return Rewrite(RewriteKind.CHAIN, _rule(second), outlines, made)


def _rule(op: Operation) -> Pattern:
    return Pattern("", op.name)


def _form(op: Operation) -> tuple[object, ...]:
    """What stays of an op while the engine only puts its operands in order."""
    sources = frozenset([value.owner and value.owner.name for value in op.operands])
    return op.name, len(op.operands), len(op.results), sources


def _outline(op: Operation, link: Value | None = None) -> str:
    """The op, where it takes `link`, whether it takes a constant, and its attributes' names."""
    if link is not None and len(op.operands) > 1:
        place = f"@{min(op.operands.index(link), 2)}"
    else:
        place = ""
    has_constant = any(value.owner and is_constant(value.owner) for value in op.operands)
    return f"{op.name}{place}{'+c' if has_constant else ''} {' '.join(op.attributes)}"


def _by_its_operands(op: Operation) -> Rewrite | None:
    if op.regions or not op.operands or not op.results:
        return None
    classes = [
        constant_class(value.owner) if value.owner and is_constant(value.owner) else ""
        for value in op.operands
    ]
    if Class.POISON in classes:
        return Rewrite(RewriteKind.IDENTITY, _rule(op), (Class.POISON,))
    if all(classes):
        return Rewrite(RewriteKind.CONSTANTS, _rule(op))
    if len(classes) > 3 or len({value.type for value in op.operands[-2:]}) > 1:
        return None
    if len(set(op.operands)) < len(classes):
        return Rewrite(RewriteKind.IDENTITY, _rule(op), ("repeated",))
    special = sorted(set(classes) - {"", Class.OTHER, Class.SPARSE})
    return Rewrite(RewriteKind.IDENTITY, _rule(op), (special[0],)) if special else None
