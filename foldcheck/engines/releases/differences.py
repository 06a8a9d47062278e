"""The one table of how MLIR's releases differ. Inside foldcheck, all is spelt as in MLIR 22.

Each entry gives the first release with today's form. Releases 15 to 17 and 19 to 22 are tested, and
one build of the main branch. For 18, the numbers follow LLVM's history.
"""

import re
from typing import NamedTuple

from foldcheck.ir import ComplexType, FloatType, IntegerType, Type
from foldcheck.protocol.forms import OpForm
from foldcheck.reasons import Reading

NEWEST = 22
SAVED_FORMAT_1 = 22
"""The spelling of a saved finding's output, and of its input where it states no release."""
MAIN = 24
"""The version of the tested build of the main branch. What it adds to 22 is dated to it."""

ITERATOR_ATTRIBUTES = 16
"""An iterator type is `#linalg.iterator_type<parallel>`, and no longer a string."""
STRIDED_LAYOUTS = 16
"""A memref's layout can be `strided<...>`."""
MASKS_IN_BASE_ORDER = 16
"""A transfer's mask follows the dimensions of the base, and no longer those of the vector."""
COUNTED_REWRITES = 16
"""`canonicalize` can stop after a number of patterns."""
WRAPPED_PIPELINES = 16
"""`--pass-pipeline` starts with `builtin.module(`."""
SPIRV_NAME = 16
"""The dialect `spv` has become `spirv`."""
PROPERTIES = 17
"""An op's own attributes stand in `<{...}>`."""
NAN_KINDS = 18
"""`#vector.kind<maxf>` has become `maximumf` and `maxnumf`."""
ONE_REDUCE = 18
"""`scf.parallel` ends in one `scf.reduce`, with a region for each result."""
EXACT_PAD_OPERANDS = 18
"""`tensor.pad` no longer keeps the operand of an amount that has become static."""
AFFINE_FOR_SEGMENTS = 18
DEALLOC_OF_RETAINED = 18
"""`bufferization.dealloc` has a result for each retained memref, and not for each freed one."""
NARROW_TF32 = 19
"""`tf32` has 19 bits, and no longer 32."""
WIDE_FLOAT_LITERALS = 19
"""A float constant of more than 64 bits can be read."""
PATTERN_ACTIONS = 19
"""Each attempt at a pattern can be logged and counted."""
TYPED_HEX_IN_LISTS = 19
"""An `f64` that is printed as its bits keeps its type inside `[...]`."""
REQUIRED_IN_BOUNDS = 19
OUTPUT_SHAPE = 19
"""`expand_shape` states its result's shape."""
NO_GPU_MODULE_END = 20
STATIC_BASIS = 20
"""`affine.delinearize_index` has a `static_basis`."""
ALIGNED_RESULT = 21
"""`memref.assume_alignment` returns the memref."""
LLVM_FLAGS = 21
"""The ops of `llvm` have all their flags, such as the `noWrapFlags` of `getelementptr`."""
MAP_TAKES_OUTPUT = 22
"""The body of `linalg.map` has an argument for the output."""
SORTED_RMW_KINDS = 22
NO_ELEMENT_OPS = 22
"""`vector.splat`, `vector.extractelement` and `vector.insertelement` are gone."""
TOSA_ARRAYS = 16
"""A list of `tosa` is `array<i64: ...>`."""
TOSA_POOL_ACCUMULATOR = 17
TOSA_NARROW_NUMBERS = 18
"""An axis is an `i32`, a shift an `i8`, and a clamp's float has any type."""
TOSA_SHAPES = 20
"""`pad` and `tile` take a `!tosa.shape`, `mul` its shift, and a convolution an `acc_type`."""
TOSA_OPERANDS = 21
"""Version 1.0 of TOSA: zero points, scales and the other shapes are operands too."""
TOSA_ENUMS = 22
"""A mode is `#tosa.nan_mode<IGNORE>`, and no longer a string."""
TOSA_NAMES = {
    "tosa.intdiv": ((19, "tosa.div"), (TOSA_OPERANDS, "tosa.int_div")),
    "tosa.reduce_product": ((TOSA_OPERANDS, "tosa.reduce_prod"),),
}
"""Each older name, with the first release that lacks it."""

READINGS = {
    Reading.INEXACT_CAST: 17,
    Reading.STATIC_BROADCAST: 17,
    Reading.NO_POISON: 17,
    Reading.NUMBER_WINS: 18,
}
"""Readings of contested cases, each granted to the releases before the one given."""

RENAMED_OPS = {
    "arith.maximumf": (18, "arith.maxf"),
    "arith.minimumf": (18, "arith.minf"),
    "bufferization.to_buffer": (21, "bufferization.to_memref"),
    "linalg.pack": (21, "tensor.pack"),
    "linalg.unpack": (21, "tensor.unpack"),
    "math.absf": (16, "math.abs"),
    "tensor.empty": (16, "linalg.init_tensor"),
}


class Respelt(NamedTuple):
    """An attribute's name and list form, before `since`. The forms are those of `respelling`."""

    since: int
    name: str
    form: str = ""


_SLICES = ("tensor.extract_slice", "tensor.insert_slice", "tensor.parallel_insert_slice")
_VIEWS = (*_SLICES, "memref.subview", "memref.reinterpret_cast")

RESPELT_ATTRIBUTES: dict[tuple[str, str], tuple[Respelt, ...]] = {
    ("*", "operandSegmentSizes"): (
        Respelt(16, "operand_segment_sizes", "vector"),
        Respelt(17, "operand_segment_sizes"),
    ),
    ("cf.switch", "case_operand_segments"): (Respelt(16, "case_operand_segments", "tensor"),),
    **{(op, "static_offsets"): (Respelt(16, "static_offsets", "list"),) for op in _VIEWS},
    **{(op, "static_strides"): (Respelt(16, "static_strides", "list"),) for op in _VIEWS},
    **{(op, "static_sizes"): (Respelt(16, "static_sizes", "sizes"),) for op in _VIEWS},
    ("tensor.pad", "static_low"): (Respelt(16, "static_low", "sizes"),),
    ("tensor.pad", "static_high"): (Respelt(16, "static_high", "sizes"),),
    ("vector.extract", "static_position"): (Respelt(18, "position", "list"),),
    ("vector.insert", "static_position"): (Respelt(18, "position", "list"),),
    ("vector.transpose", "permutation"): (Respelt(18, "transp", "list"),),
    ("vector.shuffle", "mask"): (Respelt(20, "mask", "list"),),
    ("vector.constant_mask", "mask_dim_sizes"): (Respelt(20, "mask_dim_sizes", "list"),),
    ("vector.multi_reduction", "reduction_dims"): (Respelt(20, "reduction_dims", "list"),),
    ("affine.for", "lowerBoundMap"): (Respelt(18, "lower_bound"),),
    ("affine.for", "upperBoundMap"): (Respelt(18, "upper_bound"),),
}
"""By op and by today's name, oldest spelling first."""

OLD_SIGNS = {
    ' "spv.': SPIRV_NAME,
    'iterator_types = ["': ITERATOR_ATTRIBUTES,
    "#vector.kind<maxf>": NAN_KINDS,
    "#vector.kind<minf>": NAN_KINDS,
}
"""Further text by which a file shows that an older release wrote it."""

OLD_RMW_KINDS = [
    "addf",
    "addi",
    "assign",
    "maximumf",
    "maxs",
    "maxu",
    "minimumf",
    "mins",
    "minu",
    "mulf",
    "muli",
    "ori",
    "andi",
    "maxnumf",
    "minnumf",
]
RMW_KINDS = sorted([*OLD_RMW_KINDS, "xori"])

_NEW_ATTRIBUTES: list[tuple[str, str, int]] = [
    (r"arith\.(extui|index_castui|uitofp)", "nonNeg", MAIN),
    (r"arith\.(add|sub|mul|div)f|math\.fma", "roundingmode", MAIN),
    (r"vector\.(contract|multi_reduction)", "fastmath", MAIN),
    (r"affine\.(vector_)?(load|store)", "alignment", MAIN),
    (r"memref\.load", "invariant", MAIN),
    (r"scf\.parallel", "unsignedCmp", MAIN),
    (r"arith\.(ext|trunc)f", "fastmath", 19),
    (r"arith\.cmpf|complex\..*|vector\.reduction", "fastmath", 18),
    (r"(arith|math)\..*", "fastmath", 16),
    (r"arith\.trunci", "overflowFlags", 21),
    (r"arith\.shli", "overflowFlags", 19),
    (r"arith\..*", "overflowFlags", 18),
    (r"arith\..*", "roundingmode", 19),
    (r"arith\..*", "isExact", 22),
    (r"(tensor|memref)\.expand_shape", "static_output_shape", OUTPUT_SHAPE),
    (r"tensor\.splat", "dynamicSizes", 18),
    (r"linalg\.matmul", "indexing_maps", 20),
    (r"linalg\.batch_(reduce_)?matmul", "indexing_maps", 21),
    (r"linalg\.map", "init", MAP_TAKES_OUTPUT),
    (r"scf\.execute_region", "no_inline", 22),
    (r"spirv\.FConvert", "fp_rounding_mode", 20),
    (r"func\.call", "no_inline", 20),
    (r"affine\.delinearize_index", "static_basis", STATIC_BASIS),
    (r"scf\.for", "unsignedCmp", 22),
    (r"(memref|vector)\.(masked|expand|compress)?(load|store)", "alignment", 22),
    (r"vector\.(gather|scatter)", "alignment", 22),
    (r"vector\.(load|store)", "nontemporal", 18),
    (r"memref\.(load|store)", "nontemporal", 17),
    (r"tosa\..*", "nan_mode", TOSA_SHAPES),
]
"""Optional attributes and operands. An older release keeps such a key, with no meaning."""

NEW_ATTRIBUTE_NAMES = frozenset(attribute for _, attribute, _ in _NEW_ATTRIBUTES)

NEVER_OWN = {
    "indexing_maps": re.compile(
        r"linalg\.(?!(generic|elementwise|(scaled_)?contract|(batch_(reduce_)?)?matmul)$).*"
    ),
    "mask_in_vector_order": re.compile(r"vector\.transfer_(read|write)"),
}
"""For each attribute that a declaration has `if_own`, the ops on which it is always discardable."""

_NEW_FORMS: list[tuple[str, str, int]] = [
    (".*", OpForm.ANY_RANK, 22),
    (".*", OpForm.ANY_SHAPE, 22),
    (".*", OpForm.DYNAMIC_POSITION, 19),
    (".*", OpForm.EMPTY_BODY, 19),
    (".*", OpForm.INNER_SCALABLE, 19),
    (".*", OpForm.INTEGER_BOUNDS, 17),
    (r"vector\.(gather|outerproduct|contract)", OpForm.MASKED, 19),
    (".*", OpForm.NARROW_LANES, MAIN),
    (".*", OpForm.NUMBER_KINDS, NAN_KINDS),
    (".*", OpForm.ORDERED_NUMBER_KINDS, MAIN),
    (".*", OpForm.PERMUTED_MASK, MASKS_IN_BASE_ORDER),
    (".*", OpForm.POISON_POSITION, 22),
    (r"vector\.(extract|insert)", OpForm.RANK_ZERO, 22),
    (r"vector\.(load|store|shape_cast)", OpForm.RANK_ZERO, 19),
    (r"vector\.(transpose|shuffle|reduction|fma)", OpForm.RANK_ZERO, 16),
    (r"vector\.scan", OpForm.SCALABLE, 22),
    (r"vector\.(extract|insert)(_strided_slice)?", OpForm.SCALABLE, 19),
    (r"vector\.(transpose|shape_cast)", OpForm.SCALABLE, 19),
    (r"vector\.(multi_reduction|outerproduct|contract)", OpForm.SCALABLE, 19),
    (".*", OpForm.SCALABLE_MASK, 19),
    (".*", OpForm.SCALABLE_PERMUTATION, 19),
    (".*", OpForm.STRIDED_LAYOUT, STRIDED_LAYOUTS),
    (r"vector\.gather", OpForm.TENSOR_BASE, 16),
    (r"vector\.scatter", OpForm.TENSOR_BASE, 22),
    (".*", OpForm.VARIABLE_PARAMETERS, TOSA_OPERANDS),
    (".*", OpForm.ZERO_OFFSET, 18),
]
"""From which release each is generated. The first row that fits counts."""

_REMOVED_FORMS: dict[tuple[str, str], int] = {
    ("vector.gather", OpForm.MASKED): MAIN,
    **{(f"vector.{op}", OpForm.ALIGNED_TENSOR): MAIN for op in ("gather", "scatter")},
    **{
        (f"vector.{op}", OpForm.ANY_STRIDE): MAIN
        for op in ("maskedload", "maskedstore", "expandload", "compressstore")
    },
}
"""The first release that refuses each."""

DEFAULT_ATTRIBUTES = {
    "disjoint": "false",
    "fastmath": "#arith.fastmath<none>",
    "overflowFlags": "#arith.overflow<none>",
}
"""Some releases print these, and others leave them out."""

_UNWRITABLE_OPS = {
    "bufferization.dealloc": DEALLOC_OF_RETAINED,
    "memref.assume_alignment": ALIGNED_RESULT,
    "memref.transpose": STRIDED_LAYOUTS,
}
_FIRST_FLOATS = ("f16", "bf16", "f32", "f64")


class Release(NamedTuple):
    major: int
    is_guess: bool = False
    """Whether a text's spelling is all that tells it, so that each attribute there is meant."""

    @property
    def readings(self) -> frozenset[Reading]:
        return frozenset(name for name, until in READINGS.items() if self.major < until)

    @property
    def wraps_pipelines(self) -> bool:
        return self.major >= WRAPPED_PIPELINES

    def own_name(self, op: str) -> str:
        if self.major < SPIRV_NAME and op.startswith("spirv."):
            return op.replace("spirv", "spv", 1)
        olds = TOSA_NAMES.get(op) or [RENAMED_OPS.get(op, (0, op))]
        return next((old for since, old in olds if self.major < since), op)

    def has_op(self, op: str) -> bool:
        """False for an op whose form in this release is too far from today's to generate."""
        since = LLVM_FLAGS if op.startswith("llvm.") else _UNWRITABLE_OPS.get(op, 0)
        return self.major >= since

    def has_attribute(self, op: str, attribute: str) -> bool:
        if (op, attribute) in _REMOVED_FORMS and self.major >= _REMOVED_FORMS[op, attribute]:
            return False
        for ops, name, since in _NEW_FORMS if isinstance(attribute, OpForm) else _NEW_ATTRIBUTES:
            if name == attribute and re.fullmatch(ops, op):
                return self.major >= since
        return True

    def has_type(self, type: Type) -> bool | None:
        """`None` where only the binary can tell."""
        if isinstance(type, ComplexType):
            return self.has_type(type.part)
        if isinstance(type, IntegerType) or type.text in _FIRST_FLOATS:
            return True
        if isinstance(type, FloatType) and type.width > 64 and self.major < WIDE_FLOAT_LITERALS:
            return False
        return False if type.text == "tf32" and self.major < NARROW_TF32 else None
