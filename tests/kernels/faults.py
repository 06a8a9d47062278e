"""Damages a program in one bound, index, constant or operand, and by little.

The mutator's changes are mostly too coarse here: an extreme bound only crashes, or runs for ever.
"""

from contextlib import suppress

from foldcheck.dialects import Discard
from foldcheck.ir import (
    INDEX,
    AffineBinary,
    AffineMap,
    DenseAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    Operation,
    index_attr,
    is_constant,
)
from foldcheck.semantics.registry import has_implied_body
from foldcheck.strategies.constant_values import splat
from foldcheck.strategies.near_attributes import near_attributes

_BOUNDING = ("affine.for", "affine.min", "affine.max", "scf.for", "scf.parallel", "scf.forall")
_NUMBERS = (
    *("step", "staticLowerBound", "staticUpperBound", "staticStep"),
    *("static_offsets", "static_strides", "indexing_maps"),
)


def damaged(program, draw):
    """The kind of damage, and a copy that has it. That need not be valid."""
    while True:
        copy, kind = program.clone(), draw.pick(list(_KINDS))
        with suppress(Discard):
            _KINDS[kind](list(_sites(copy.entry, [])), draw)
            if not copy.same_as(program):
                return kind, copy


def _sites(block, outer):
    """Each op, with its block and the values that it can see."""
    visible = [*outer, *block.arguments]
    for op in block.operations:
        yield op, block, visible
        for region in () if has_implied_body(op) else op.regions:
            for inner in region:
                yield from _sites(inner, visible)
        visible = [*visible, *op.results]


def _off_by_one(sites, draw):
    op, block, place = draw.pick([
        (op, block, place) for op, block, _ in sites for place in _places_of_numbers(op)
    ])  # fmt: skip
    change = draw.pick((1, -1))
    if isinstance(place, int):
        amount = Operation("arith.constant", [], [INDEX], {"value": index_attr(change)})
        moved = Operation("arith.addi", [op.operands[place], amount.result], [INDEX])
        at = block.operations.index(op)
        block.operations[at:at], op.operands[place] = [amount, moved], moved.result
    elif isinstance(old := op.attributes[place], AffineMap):
        results, at = list(old.results), draw.pick(range(len(old.results)))
        was = results[at]
        results[at] = was + change if isinstance(was, int) else AffineBinary("+", was, change)
        new = AffineMap(old.dimensions, old.symbols, tuple(results))
        op.attributes = {**op.attributes, place: new}
    else:
        near = near_attributes(old, draw)
        # Of an integer's, the last two are its neighbours.
        new = draw.pick(near[-2:] if isinstance(old, IntegerAttr) else near)
        op.attributes = {**op.attributes, place: new}


def _places_of_numbers(op):
    keys = [k for k, v in op.attributes.items() if k in _NUMBERS or isinstance(v, AffineMap)]
    operands = [n for n, value in enumerate(op.operands) if value.type is INDEX]
    # An affine op takes no operand that `arith` has computed.
    return keys if op.dialect == "affine" or has_implied_body(op) else keys + operands


def _bound(sites, draw):
    _off_by_one([site for site in sites if site[0].name in _BOUNDING], draw)


def _index(sites, draw):
    _off_by_one([site for site in sites if site[0].name not in _BOUNDING], draw)


def _constant(sites, draw):
    op = draw.pick([op for op, _, _ in sites if is_constant(op)])
    old, element = op.attributes["value"], op.result.type.element
    if isinstance(old, IntegerAttr):
        new = draw.pick(near_attributes(old, draw)[-2:])
    elif isinstance(old, FloatAttr | DenseAttr) and isinstance(element, FloatType):
        new = splat(op.result.type, element.format.encode(draw.pick((0.0, 0.25, 1.0, 2.0, -1.0))))
    else:
        raise Discard
    op.attributes = {"value": new}


def _operand(sites, draw):
    op, _, visible = draw.pick([site for site in sites if site[0].operands])
    place = draw.below(len(op.operands))
    old = op.operands[place]
    op.operands[place] = draw.pick([v for v in visible if v.type is old.type and v is not old])


_KINDS = {"bound": _bound, "index": _index, "constant": _constant, "operand": _operand}
