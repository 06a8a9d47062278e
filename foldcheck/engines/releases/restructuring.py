"""Differences between releases that take more than a new name for an op or attribute.

Each step changes one op in place. An upgrade leaves an op that is already in today's form alone.
"""

from collections.abc import Callable, Sequence

from foldcheck.engines.releases import differences
from foldcheck.ir import (
    DYNAMIC,
    I1,
    I32,
    UNIT,
    AffineMap,
    AffineVariable,
    ArrayAttr,
    Attribute,
    FloatAttr,
    FloatType,
    IntArrayAttr,
    IntegerAttr,
    OpaqueAttr,
    Operation,
    ShapedType,
    StringAttr,
    Value,
    integer_attr,
    integer_list,
    integers_of,
)

Step = Callable[[Operation], None]
_PER_FREED = "bufferization.result_per_freed"
"""No declaration has it, so it leaves an op with no meaning."""


def edit(op: Operation, /, **new: Attribute) -> None:
    op.attributes = {**op.attributes, **new}


def drop(op: Operation, name: str) -> None:
    op.attributes = {key: value for key, value in op.attributes.items() if key != name}


def _result_shape(op: Operation) -> Sequence[int | None]:
    type = op.results[0].type if op.results else None
    return type.shape if isinstance(type, ShapedType) else ()


def _drop_static_sizes(op: Operation) -> None:
    drop(op, "static_sizes")


def _add_static_sizes(op: Operation) -> None:
    edit(op, static_sizes=integer_list(-1 if n is None else n for n in _result_shape(op)))


def _name_iterators(op: Operation) -> None:
    if isinstance(types := op.attributes.get("iterator_types"), ArrayAttr):
        items = tuple(
            OpaqueAttr(f"#{op.dialect}.iterator_type<{item.value}>")
            if isinstance(item, StringAttr)
            else item
            for item in types.items
        )
        edit(op, iterator_types=ArrayAttr(items))


def _quote_iterators(op: Operation) -> None:
    if isinstance(types := op.attributes.get("iterator_types"), ArrayAttr):
        items = tuple(StringAttr(i.body) if isinstance(i, OpaqueAttr) else i for i in types.items)
        edit(op, iterator_types=ArrayAttr(items))


def _rename_kinds(**names: str) -> Step:
    def step(op: Operation) -> None:
        if isinstance(kind := op.attributes.get("kind"), OpaqueAttr) and kind.body in names:
            edit(op, kind=OpaqueAttr(f"#vector.kind<{names[kind.body]}>"))

    return step


def _renumber_kinds(old: list[str], new: list[str]) -> Step:
    def renumbered(kind: Attribute) -> Attribute:
        if isinstance(kind, ArrayAttr):
            return ArrayAttr(tuple(map(renumbered, kind.items)))
        if not isinstance(kind, IntegerAttr) or kind.bits >= len(old):
            return kind
        return integer_attr(new.index(old[kind.bits]) if old[kind.bits] in new else len(new))

    def step(op: Operation) -> None:
        for key in op.attributes.keys() & {"kind", "reductions"}:
            edit(op, **{key: renumbered(op.attributes[key])})

    return step


def _type_complex_parts(op: Operation) -> None:
    value, type = op.attributes.get("value"), op.results[0].type if op.results else None
    if isinstance(value, ArrayAttr) and isinstance(part := getattr(type, "part", None), FloatType):
        parts = (FloatAttr(i.bits, part) if isinstance(i, IntegerAttr) else i for i in value.items)
        edit(op, value=ArrayAttr(tuple(parts)))


def _add_in_bounds(op: Operation) -> None:
    map = op.attributes.get("permutation_map")
    if "in_bounds" not in op.attributes and isinstance(map, AffineMap):
        # A broadcast dimension is never out of bounds.
        flags = (integer_attr(isinstance(result, int), I1) for result in map.results)
        edit(op, in_bounds=ArrayAttr(tuple(flags)))


def _mark_mask_order(op: Operation) -> None:
    map, sizes = (op.attributes.get(key) for key in ("permutation_map", "operandSegmentSizes"))
    if isinstance(map, AffineMap) and isinstance(sizes, IntArrayAttr) and any(sizes.values[3:]):
        order = [result.position for result in map.results if isinstance(result, AffineVariable)]
        if order != sorted(order):
            edit(op, mask_in_vector_order=UNIT)


def _drop_mask_order(op: Operation) -> None:
    drop(op, "mask_in_vector_order")


def _add_output_shape(op: Operation) -> None:
    shape = _result_shape(op)
    if "static_output_shape" not in op.attributes and None not in shape:
        edit(op, static_output_shape=IntArrayAttr(tuple(extent or 0 for extent in shape)))


def _drop_output_shape(op: Operation) -> None:
    # With size operands it stays as it is, and is refused: the old op cannot say the same.
    if len(op.operands) == 1:
        drop(op, "static_output_shape")


def _add_output_argument(op: Operation) -> None:
    for block in op.regions[0][:1] if op.regions else ():
        if len(block.arguments) == len(op.operands) - 1:
            block.arguments.append(Value(op.operands[-1].type.element))


def _drop_output_argument(op: Operation) -> None:
    arguments = op.regions[0][0].arguments
    if len(arguments) == len(op.operands) and all(
        arguments[-1] not in inner.operands for inner in op.walk()
    ):
        arguments.pop()


def _join_reductions(op: Operation) -> None:
    for block in op.regions[0][:1] if op.regions else ():
        if block.operations and block.operations[-1].name == "scf.yield":
            parts = [inner for inner in block.operations if inner.name == "scf.reduce"]
            operands = [value for part in parts for value in part.operands]
            regions = [region for part in parts for region in part.regions]
            block.operations = [inner for inner in block.operations[:-1] if inner not in parts]
            block.operations.append(Operation("scf.reduce", operands, regions=regions))


def _split_reductions(op: Operation) -> None:
    operations = op.regions[0][0].operations
    if operations[-1].name == "scf.reduce":
        joined = operations.pop()
        for value, region in zip(joined.operands, joined.regions, strict=False):
            operations.append(Operation("scf.reduce", [value], regions=[region]))
        operations.append(Operation("scf.yield"))


def _add_bound_segments(op: Operation) -> None:
    maps = [op.attributes.get(name) for name in ("lowerBoundMap", "upperBoundMap")]
    sizes = [map.dimensions + map.symbols for map in maps if isinstance(map, AffineMap)]
    edit(op, operandSegmentSizes=IntArrayAttr((*sizes, len(op.operands) - sum(sizes)), I32))


def _drop_bound_segments(op: Operation) -> None:
    drop(op, "operandSegmentSizes")


def _add_static_basis(op: Operation) -> None:
    if "static_basis" not in op.attributes:
        edit(op, static_basis=IntArrayAttr((DYNAMIC,) * (len(op.operands) - 1)))


def _drop_static_basis(op: Operation) -> None:
    if set(integers_of(op.attributes.get("static_basis", ArrayAttr(()))) or ()) == {DYNAMIC}:
        drop(op, "static_basis")


def _drop_unread_amounts(op: Operation) -> None:
    """The release takes operands from the front, one for each dynamic amount."""
    keys = ("operandSegmentSizes", "static_low", "static_high")
    sizes, *amounts = (integers_of(op.attributes.get(key, ArrayAttr(()))) or () for key in keys)
    if len(sizes) == 3:
        groups = op.operands[1 : 1 + sizes[1]], op.operands[1 + sizes[1] :]
        low, high = (x[: row.count(DYNAMIC)] for x, row in zip(groups, amounts, strict=True))
        op.operands[1:] = low + high
        edit(op, operandSegmentSizes=IntArrayAttr((1, len(low), len(high)), I32))


def _mark_old_results(op: Operation) -> None:
    edit(op, **{_PER_FREED: UNIT})


def _drop_old_results(op: Operation) -> None:
    drop(op, _PER_FREED)


def _leave(op: Operation) -> None:
    """The old release reads today's form."""


_TRANSFERS = ("vector.transfer_read", "vector.transfer_write")
_COMBINING = ("reduction", "multi_reduction", "contract", "outerproduct", "scan")


def _drop_module_end(op: Operation) -> None:
    for block in op.regions[0] if op.regions else ():
        block.operations = [each for each in block.operations if each.name != "gpu.module_end"]


def _add_module_end(op: Operation) -> None:
    for block in op.regions[0] if op.regions else ():
        block.operations.append(Operation("gpu.module_end"))


_STEPS: list[tuple[Sequence[str], int, Step, Step]] = [
    (
        ["tensor.empty"],
        differences.RENAMED_OPS["tensor.empty"][0],
        _drop_static_sizes,
        _add_static_sizes,
    ),
    (
        ["linalg.generic", "vector.contract"],
        differences.ITERATOR_ATTRIBUTES,
        _name_iterators,
        _quote_iterators,
    ),
    (
        [f"vector.{name}" for name in _COMBINING],
        differences.NAN_KINDS,
        _rename_kinds(maxf="maximumf", minf="minimumf"),
        _rename_kinds(maximumf="maxf", minimumf="minf"),
    ),
    (
        ["memref.atomic_rmw", "affine.parallel"],
        differences.SORTED_RMW_KINDS,
        _renumber_kinds(differences.OLD_RMW_KINDS, differences.RMW_KINDS),
        _renumber_kinds(differences.RMW_KINDS, differences.OLD_RMW_KINDS),
    ),
    (["complex.constant"], differences.TYPED_HEX_IN_LISTS, _type_complex_parts, _leave),
    (_TRANSFERS, differences.REQUIRED_IN_BOUNDS, _add_in_bounds, _leave),
    (_TRANSFERS, differences.MASKS_IN_BASE_ORDER, _mark_mask_order, _drop_mask_order),
    (
        ["tensor.expand_shape", "memref.expand_shape"],
        differences.OUTPUT_SHAPE,
        _add_output_shape,
        _drop_output_shape,
    ),
    (["linalg.map"], differences.MAP_TAKES_OUTPUT, _add_output_argument, _drop_output_argument),
    (["scf.parallel"], differences.ONE_REDUCE, _join_reductions, _split_reductions),
    (
        ["bufferization.dealloc"],
        differences.DEALLOC_OF_RETAINED,
        _mark_old_results,
        _drop_old_results,
    ),
    (["tensor.pad"], differences.EXACT_PAD_OPERANDS, _drop_unread_amounts, _leave),
    (["gpu.module"], differences.NO_GPU_MODULE_END, _drop_module_end, _add_module_end),
    (["affine.for"], differences.AFFINE_FOR_SEGMENTS, _add_bound_segments, _drop_bound_segments),
    (["affine.delinearize_index"], differences.STATIC_BASIS, _add_static_basis, _drop_static_basis),
]

UPGRADES: dict[str, list[tuple[int, Step]]] = {}
DOWNGRADES: dict[str, list[tuple[int, Step]]] = {}
for _ops, _since, _up, _down in _STEPS:
    for _op in _ops:
        UPGRADES.setdefault(_op, []).append((_since, _up))
        DOWNGRADES.setdefault(_op, []).append((_since, _down))
