"""Fewer attributes and flags, and simpler constants, lists and affine maps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import TypeVar

from foldcheck.findings.features import computing_ops, is_lanewise, is_set, stray_positions
from foldcheck.ir import (
    DYNAMIC,
    AffineBinary,
    AffineExpr,
    AffineMap,
    AffineSet,
    ArrayAttr,
    Attribute,
    ComplexType,
    DenseAttr,
    FloatAttr,
    IntArrayAttr,
    IntegerAttr,
    OpaqueAttr,
    Operation,
    Program,
    SparseAttr,
    dense_attr,
    integers_of,
    is_constant,
    lane_count,
)
from foldcheck.ir.single_ops import is_opaque_constant
from foldcheck.reduce.edits.draft import Draft, Edit
from foldcheck.reduce.edits.numbers import simpler_elements, simpler_integers
from foldcheck.semantics import registry
from foldcheck.semantics.fields import REQUIRED, SEGMENTS
from foldcheck.semantics.op import Op

_MAX_LANES_ONE_BY_ONE = 16
_MAX_LANES_WRITTEN_OUT = 1024
_MAX_LIST_OPTIONS = 3
# The plainest of these is 1. The verifier lets a loop's step be 0, but its short syntax does not.
_STEPS = re.compile("(?i)(?:step|stride|dilation)s?$")

_Item = TypeVar("_Item")


def fewer_attributes(program: Program) -> Iterator[Edit]:
    """Without the empty flags, then without each attribute that may be optional."""
    ops = [op for op in program.function.walk() if not is_constant(op)]
    yield Edit(partial(_drop_empty_flags, ops), "empty flags")
    for op in ops:
        declared = registry.lookup(op.name)
        fields = declared.attribute_fields if declared else ()
        needed = {SEGMENTS, *(field.name for field in fields if field.default is REQUIRED)}
        for key in sorted(op.attributes.keys() - needed):
            if is_set(op.attributes[key]):
                yield Edit(partial(_drop, op, key), ("attribute", op, key))


def _drop_empty_flags(ops: list[Operation], draft: Draft) -> None:
    for op in (draft[original] for original in ops):
        op.attributes = {key: item for key, item in op.attributes.items() if is_set(item)}


def _drop(op: Operation, dropped: str, draft: Draft) -> None:
    draft[op].attributes = {k: v for k, v in draft[op].attributes.items() if k != dropped}


def safer_constants(program: Program) -> Iterator[Edit]:
    """With 0 for a position out of range, and with a sparse constant written out."""
    for op in dict.fromkeys(c for user in program.function.walk() for c in stray_positions(user)):
        old = op.attributes["value"]
        assert isinstance(old, IntegerAttr)
        yield Edit(partial(_change, [op], "value", old, replace(old, bits=0)), ("replace", op))
    for op in program.function.walk():
        sparse = op.attributes.get("value")
        if isinstance(sparse, SparseAttr) and (dense := _written_out(sparse)):
            yield Edit(partial(_change, [op], "value", sparse, dense), ("replace", op))


def _written_out(sparse: SparseAttr) -> Attribute | None:
    if not 0 < (lane_count(sparse.type) or 0) <= _MAX_LANES_WRITTEN_OUT:
        return None
    entries = dict(sparse.entries)
    zero = (0, 0) if isinstance(sparse.type.element, ComplexType) else 0
    places = product(*[range(extent or 0) for extent in sparse.type.shape])
    return dense_attr([entries.get(place, zero) for place in places], sparse.type)


def plainer_lone_constants(program: Program) -> Iterator[Edit]:
    """As `simpler_attributes`, for one lane-by-lane op, whose constants tell its faults apart."""
    ops = computing_ops(program)
    return simpler_attributes(program) if len(ops) == 1 and is_lanewise(ops[0]) else iter(())


def simpler_attributes(program: Program) -> Iterator[Edit]:
    """With one attribute simpler: wherever it stands, since equality may matter, then op by op."""
    holders: dict[tuple[str, Attribute], list[Operation]] = {}
    for op in program.function.walk():
        for key, attribute in op.attributes.items():
            if key != SEGMENTS and not is_opaque_constant(op):
                holders.setdefault((key, attribute), []).append(op)
    for (key, old), ops in holders.items():
        for group in [ops, *([op] for op in ops if len(ops) > 1)]:
            is_step = _STEPS.search(key)
            for new in chain(_ones(old) if is_step else (), _alternatives(group, key, old)):
                if not is_step or _is_positive(new):
                    yield Edit(partial(_change, group, key, old, new), (ops[0], key, old))


def _change(ops: list[Operation], key: str, old: Attribute, new: Attribute, draft: Draft) -> None:
    for op in (draft[original] for original in ops):
        # Where another edit has changed its type or length, `new` no longer fits.
        if op.attributes.get(key) == old:
            op.attributes = {**op.attributes, key: new}


def _is_positive(attribute: Attribute) -> bool:
    numbers = (attribute.value,) if isinstance(attribute, IntegerAttr) else integers_of(attribute)
    return all(number > 0 or number == DYNAMIC for number in numbers or ())


def _ones(steps: Attribute) -> Iterator[Attribute]:
    if isinstance(steps, IntArrayAttr) and not {1, DYNAMIC}.issuperset(steps.values):
        yield replace(steps, values=tuple(n if n == DYNAMIC else 1 for n in steps.values))


def _alternatives(ops: Sequence[Operation], key: str, old: Attribute) -> Iterator[Attribute]:
    """A user's op keeps to the values that it declares, since its code may count on them."""
    bounds = [_options(op, key) for op in ops if _is_bounded(op, key)]
    options = _options(ops[0], key)
    earlier = options[: options.index(old)] if old in options else []
    for new in chain(earlier[:_MAX_LIST_OPTIONS], _simpler(old)):
        if all(new in allowed for allowed in bounds):
            yield new


def _is_bounded(op: Operation, key: str) -> bool:
    """Where only the op's own `generate` knows which values are valid, none other is tried."""
    declared = registry.lookup(op.name)
    if declared is None or registry.is_built_in(declared) or is_constant(op):
        return False
    own = {name for base in declared.__mro__ if base is not Op for name in vars(base)}
    return bool(_options(op, key)) or ("generate" in own and "is_valid" not in own)


def _options(op: Operation, key: str) -> list[Attribute]:
    fields = getattr(registry.lookup(op.name), "attribute_fields", ())
    return [option for field in fields if field.name == key for option in field.kind.options]


def _simpler(attribute: Attribute) -> Iterator[Attribute]:
    if isinstance(attribute, IntegerAttr | FloatAttr):
        for bits in simpler_elements(attribute.bits, attribute.type):
            assert isinstance(bits, int)
            yield replace(attribute, bits=bits)
    elif isinstance(attribute, DenseAttr):
        yield from _simpler_dense(attribute)
    elif isinstance(attribute, SparseAttr):
        for _, element in attribute.entries[:1]:
            yield DenseAttr((element,), attribute.type)
        if len(attribute.entries) > 1:
            for entry in attribute.entries[:_MAX_LANES_ONE_BY_ONE]:
                yield SparseAttr((entry,), attribute.type)
    elif isinstance(attribute, IntArrayAttr):
        for n, value in enumerate(attribute.values):
            for simpler in [] if value == DYNAMIC else simpler_integers(value)[:_MAX_LIST_OPTIONS]:
                yield replace(attribute, values=_with(attribute.values, n, simpler))
    elif isinstance(attribute, ArrayAttr):
        # The maps of a list index shapes, which an edit of one map alone cannot fit.
        items = () if any(isinstance(x, AffineMap) for x in attribute.items) else attribute.items
        for n, item in enumerate(items):
            for _, other in zip(range(_MAX_LIST_OPTIONS), _simpler(item), strict=False):
                yield ArrayAttr(_with(attribute.items, n, other))
    elif isinstance(attribute, AffineMap | AffineSet):
        yield from _simpler_affine(attribute)
    elif isinstance(attribute, OpaqueAttr) and "," in attribute.body:
        flags = [flag.strip() for flag in attribute.body.split(",")]
        for n in reversed(range(len(flags))):
            kept = ", ".join(flags[:n] + flags[n + 1 :])
            yield OpaqueAttr(f"{attribute.text.partition('<')[0]}<{kept}>")


def _with(items: Sequence[_Item], position: int, *new: _Item) -> tuple[_Item, ...]:
    return (*items[:position], *new, *items[position + 1 :])


def _simpler_dense(attribute: DenseAttr) -> Iterator[Attribute]:
    elements, type = attribute.elements, attribute.type
    if not attribute.is_splat:
        for element in list(dict.fromkeys(elements))[:_MAX_LANES_ONE_BY_ONE]:
            yield DenseAttr((element,), type)
    if len(elements) <= _MAX_LANES_ONE_BY_ONE:
        for lane, element in enumerate(elements):
            options = simpler_elements(element, type.element)
            for simpler in options if attribute.is_splat else options[:2]:
                yield dense_attr(_with(elements, lane, simpler), type)


def _simpler_affine(attribute: AffineMap | AffineSet) -> Iterator[Attribute]:
    if isinstance(attribute, AffineMap):
        for n, result in enumerate(attribute.results):
            if len(attribute.results) > 1:
                yield replace(attribute, results=_with(attribute.results, n))
            for simpler in _simpler_expressions(result):
                yield replace(attribute, results=_with(attribute.results, n, simpler))
    else:
        rows = attribute.constraints
        for n, (expression, equal) in enumerate(rows):
            if len(rows) > 1:
                yield replace(attribute, constraints=_with(rows, n))
            for simpler in _simpler_expressions(expression):
                yield replace(attribute, constraints=_with(rows, n, (simpler, equal)))


def _simpler_expressions(expression: AffineExpr) -> Iterator[AffineExpr]:
    if isinstance(expression, AffineBinary):
        yield from (expression.lhs, expression.rhs)
        yield from (expression._replace(lhs=e) for e in _simpler_expressions(expression.lhs))
        yield from (expression._replace(rhs=e) for e in _simpler_expressions(expression.rhs))
    elif isinstance(expression, int):
        yield from simpler_integers(expression)[:6]
