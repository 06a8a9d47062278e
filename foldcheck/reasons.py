"""Why a verdict is what it is. Code reads these values; the sentences are only for people."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class Ground(Enum):
    """What kept a function from a proof, or what made its proof empty."""

    ALWAYS_UNDEFINED = auto()
    """The input is undefined or poison for all arguments, so any output refines it."""
    CONTESTED = auto()
    """The two sides differ under one accepted reading, and agree under another."""
    SOLVER_LIMIT = auto()
    SAMPLED = auto()
    """Only some extents, strides, ranks or values of `vscale` were tried."""
    LOOP = auto()
    """A loop or a recursion was not followed to its end."""
    ROUNDING = auto()
    """A library function, a fastmath flag or a free order leaves floats with no one right value."""
    UNMODELLED = auto()
    """The sides differ in what the model does not describe in full, such as an unread attribute."""
    NO_MEANING = auto()
    """An op, type or attribute has none."""
    TOO_LARGE = auto()
    NOTHING_TRIED = auto()
    """No arguments were found on which the input is defined."""
    NOT_REACHED = auto()
    """No run reached an op, or took a loop past its period, and none was shown unable to."""
    SIGNATURE = auto()
    INTERNAL_ERROR = auto()
    UNANSWERED = auto()
    """The engine stalled, and the run could not wait for it."""


class Reason(NamedTuple):
    """`op` is the op with no meaning, if there is one to blame."""

    ground: Ground
    text: str
    op: str | None = None


class Assumption(StrEnum):
    """What a user rules out of the inputs, for proofs and findings alike."""

    DISTINCT_ARGUMENTS = "distinct-arguments"
    NO_POISON = "no-poison"
    SMALL_INDICES = "small-indices"
    PURE_UNKNOWN_OPS = "pure-unknown-ops"


class Reading(Enum):
    """A case that MLIR's documentation leaves open. docs/trust.md has the accepted answers."""

    ZERO_POWER = "C1", "a negative power of zero"
    REMAINDER_OVERFLOW = "C2", "the remainder of the least value by -1"
    POISON_DIVISOR = "C3", "poison in a division"
    OUT_OF_RANGE = "C4", "a conversion or position out of range"
    NO_POISON = "C5", "poison in MLIR 15 and 16"
    NAN_BITS = "C7", "the bits of a NaN"
    SIGNALLING_NAN = "C8", "a signalling NaN"
    MISSING_VALUE = "C10", "a value that a float format lacks"
    SCALING = "C11", "the rounding of a scaled conversion"
    NUMBER_WINS = "C12", "NaN in a vector minimum or maximum"
    BRANCH_ON_POISON = "C13", "a branch on poison"
    UNWRITTEN = "C14", "contents that were never written"
    PRECONDITION = "C15", "a broken precondition"
    MASKED_PRECONDITION = "C15", "a broken precondition in a masked lane"
    OUTER_BOUND = "C15", "a false outer bound"
    UNIT_BOUND = "C15", "a negative index under an outer bound of 1"
    WHOLE_TILE = "C15", "a whole tile of padding"
    UNUSED_STRIDE = "C15", "a false stride that leads to no element"
    PAST_THE_ROW = "C16", "a lane past the end of its row"
    NEGATIVE_TRANSFER = "C17", "a transfer at a negative index"
    MASKED_LANES = "C18", "masked lanes with no passthru"
    ORDER = "C19", "the order of a reduction"
    LAST_INCREMENT = "C21", "an overflow in a loop's last increment"
    AFFINE_DIVISOR = "C22", "an affine divisor of 0 or less"
    AFFINE_QUOTIENT = "C22", "an affine quotient by a negative number"
    AFFINE_OVERFLOW = "C23", "an overflow in an affine expression"
    CALL_RETURNS = "C26", "whether a call or print returns"
    LIVE_MEMORY = "C27", "whether memory that only the output accesses is live and writable"
    PAST_THE_ARGUMENT = "C27", "whether there is memory past the end of an argument"
    ACCUMULATOR_OVERFLOW = "", "an overflow in a sum of tosa"
    FINITE_IDENTITY = "", "whether a maximum or minimum of tosa starts from an infinity"
    INEXACT_CAST = "", "how tosa rounds a float to an integer in MLIR 15 and 16"
    STATIC_BROADCAST = "", "whether tosa broadcasts a dynamic extent in MLIR 15 and 16"
    SCALE_RANGE = "", "tosa.apply_scale outside the specification's range"
    POISON_EXTENTS = "", "the extents of a poison tensor"
    NEGATIVE_PADDING = "", "whether negative padding crops"
    LOOP_STACK = "", "whether an alloca outlives its iteration"
    UNSIGNED_STEP = "", "the sign of an unsigned loop's step"
    SHARED_TENSOR = "", "a read of what another iteration inserts"
    COMPLEX_PARTS = "", "the order of a complex number's parts"
    ALIGNED_ADDRESS = "", "which address an alignment is for"
    POISON_DESCRIPTOR = "", "whether a false alignment makes the descriptor poison"
    MISALIGNED = "", "a false alignment of a scalar access, or of one with no lane on"
    STRIDED_LANES = "", "whether the lanes of a vector access follow a stride other than 1"
    COLLIDING_LANES = "", "which of several lanes is inserted at one place"
    REALLOC_IN_PLACE = "", "whether a realloc stays in place"
    KEPT_UNIT_DIMENSION = "", "which stride a dimension of one element has"
    EMPTY_SLICE = "", "whether a slice with no element must be in bounds"
    FREE_THROUGH_VIEW = "", "a dealloc through a view"
    EMULATED_BITS = "", "whether an emulated integer is extended by its sign"
    LENT_BUFFER = "", "a write to a buffer that a tensor or a clone may share"
    FAILED_CONSTRAINT = "", "whether a shape constraint that fails ends the run"
    DEAD_LOAD = "", "whether a load outside a lifetime is undefined, or gives poison"
    FALSE_BUNDLE = "", "a false alignment or separation that no access rests on"
    INVARIANT = "", "whether a write changes what an invariant load reads"
    KEPT_BUFFER = "", "whether a callee keeps a buffer"
    SPIRV_TRAP = "", "whether a SPIR-V division or conversion with no result is undefined behaviour"
    SPIRV_WRAP = "", "whether a SPIR-V op that wraps against its decoration gives poison"
    SPIRV_DOMAIN = "", "whether a SPIR-V float op with no defined result follows IEEE 754"
    SPIRV_ZERO = "", "whether spirv.GL.FAbs keeps the sign of a zero"
    SPIRV_POISON = "", "whether a SPIR-V variable may be given poison"
    SPIRV_ARGUMENTS = "", "whether an argument may be poison beside a SPIR-V op"
    SPIRV_USES = "", "whether the uses of one spirv.Undef differ"

    def __init__(self, row: str, case: str) -> None:
        self.row = row
        self.case = case

    def __str__(self) -> str:
        return f"{self.case} ({self.row})" if self.row else self.case


RELEASE_READINGS = frozenset(
    [Reading.INEXACT_CAST, Reading.STATIC_BROADCAST, Reading.NO_POISON, Reading.NUMBER_WINS]
)
"""Cases that are open only on the releases that an engine names."""


def contested(*readings: Reading) -> Reason:
    cases = "; ".join(sorted(map(str, readings)))
    return Reason(Ground.CONTESTED, f"it is right only under another accepted reading of {cases}")
