"""Integer folds that need no more than one constant, and the wrong ones that resemble them."""

from collections.abc import Callable

from foldcheck.engines.embedded.folds.integer_constants import PREDICATES, predicate_of, width_of
from foldcheck.engines.embedded.rules import Answer, fold, planted, trait
from foldcheck.ir import Operation, Value, integer_attr
from foldcheck.protocol.constants import Adaptor, Constant
from foldcheck.protocol.results import IN_PLACE, KEEP, FoldResults


def _arith(names: str) -> list[str]:
    return [f"arith.{name}" for name in names.split()]


def _index(names: str) -> list[str]:
    return [f"index.{name}" for name in names.split()]


def producer(value: Value, *names: str) -> Operation | None:
    """The op that defines `value`, if it has one of these names."""
    return value.owner if value.owner and value.owner.name in names else None


@trait(*_arith("addi muli andi ori xori maxsi minsi maxui minui"))
@trait(*_arith("addui_extended mulsi_extended mului_extended"))
@trait(*_index("add mul and or xor maxs mins maxu minu"))
def constant_to_the_right(op: Operation, constants: Adaptor) -> Answer:
    if constants[0] is None or constants[1] is not None:
        return None
    op.operands.reverse()
    return IN_PLACE


@fold("arith.shli")
@planted("shli-commutes", "shli moves a constant to the right, as if it were commutative")
def shift_commutes(op: Operation, constants: Adaptor) -> Answer:
    return constant_to_the_right(op, constants)


@fold(*_arith("addi subi ori xori shli shrui shrsi maxui"), *_index("add sub or xor"))
@planted(
    "zero-low-bits",
    "x + c and its like become x if the three low bits of c are zero",
    is_zero=lambda c: c.is_splat and c.bits % 8 == 0,
)
def zero_is_neutral(
    op: Operation, constants: Adaptor, is_zero: Callable[[Constant], bool] = lambda c: c.is_zero
) -> Answer:
    return op.operands[0] if constants[1] and is_zero(constants[1]) else None


@fold(*_arith("maxsi minsi"), *_index("maxs mins"))
@planted("signed-max-zero", "the signed maximum or minimum of x and 0 becomes x")
def zero_is_signed_extreme(op: Operation, constants: Adaptor) -> Answer:
    return zero_is_neutral(op, constants)


@fold("arith.subi", "index.sub")
@planted("subi-zero-left", "subi(0, x) becomes x")
def zero_minus(op: Operation, constants: Adaptor) -> Answer:
    return op.operands[1] if constants[0] and constants[0].is_zero else None


@fold(*_arith("muli andi minui"), *_index("mul and"))
def zero_absorbs(op: Operation, constants: Adaptor) -> Answer:
    return op.operands[1] if constants[1] and constants[1].is_zero else None


@fold(*_arith("muli divui divsi ceildivui ceildivsi floordivsi"), *_index("mul divu divs"))
def one_is_neutral(op: Operation, constants: Adaptor) -> Answer:
    return op.operands[0] if constants[1] and constants[1].is_one else None


@fold("arith.andi", "index.and")
@planted("and-one", "and(x, 1) becomes x at every width")
def and_one(op: Operation, constants: Adaptor) -> Answer:
    return one_is_neutral(op, constants)


@fold(*_arith("remui remsi"), *_index("remu rems"))
@planted("rem-one", "the remainder of x by 1 becomes x", is_dividend=True)
def remainder_by_one(op: Operation, constants: Adaptor, is_dividend: bool = False) -> Answer:
    if constants[1] and constants[1].is_one:
        return op.operands[0] if is_dividend else 0
    return None


@fold("arith.andi", "arith.minui")
def all_ones_is_neutral(op: Operation, constants: Adaptor) -> Answer:
    return op.operands[0] if constants[1] and constants[1].is_all_ones else None


@fold("arith.ori", "arith.maxui")
def all_ones_absorbs(op: Operation, constants: Adaptor) -> Answer:
    return op.operands[1] if constants[1] and constants[1].is_all_ones else None


@fold("arith.divsi", "index.divs")
@planted("divsi-minus-one", "divsi(x, -1) becomes x")
def division_by_minus_one(op: Operation, constants: Adaptor) -> Answer:
    return all_ones_is_neutral(op, constants)


@fold(*_arith("andi ori maxsi minsi maxui minui"), *_index("and or maxs mins maxu minu"))
def idempotent(op: Operation, constants: Adaptor) -> Answer:
    return op.operands[0] if op.operands[0] is op.operands[1] else None


@fold("arith.xori")
@planted("xori-self", "xori(x, x) becomes x")
def xor_is_idempotent(op: Operation, constants: Adaptor) -> Answer:
    return idempotent(op, constants)


@fold(*_arith("subi xori"), *_index("sub xor"))
def cancels_itself(op: Operation, constants: Adaptor) -> Answer:
    return 0 if op.operands[0] is op.operands[1] else None


@fold("arith.subi", "index.sub")
@planted("subi-addi-any", "(a + b) - c becomes a, whatever c is", compares=False)
def difference_of_sum(op: Operation, constants: Adaptor, compares: bool = True) -> Answer:
    total = producer(op.operands[0], "arith.addi", "index.add")
    if total and (total.operands[1] is op.operands[1] or not compares):
        return total.operands[0]
    return None


@fold("arith.cmpi")
def comparison_with_itself(op: Operation, constants: Adaptor) -> Answer:
    return PREDICATES[predicate_of(op)](1, 0, 0) if op.operands[0] is op.operands[1] else None


@fold("arith.cmpi")
@planted(
    "cmpi-swap-negates",
    "cmpi negates an ordering when it moves a constant to the right",
    mirrored=(0, 1, 5, 4, 3, 2, 9, 8, 7, 6),
)
def comparison_constant_to_the_right(
    op: Operation, constants: Adaptor, mirrored: tuple[int, ...] = (0, 1, 4, 5, 2, 3, 8, 9, 6, 7)
) -> Answer:
    if constant_to_the_right(op, constants) is None:
        return None
    op.attributes = {**op.attributes, "predicate": integer_attr(mirrored[predicate_of(op)])}
    return IN_PLACE


@fold("arith.select")
@planted("select-swapped", "select on a constant picks the other operand", picks_first=0)
def select_known(op: Operation, constants: Adaptor, picks_first: int = 1) -> Answer:
    _, if_true, if_false = op.operands
    if constants[0] and constants[0].is_splat:
        return if_true if constants[0].bits == picks_first else if_false
    return if_true if if_true is if_false else None


@fold("arith.select")
def select_of_poison(op: Operation, constants: Adaptor) -> Answer:
    return op.operands[1] if constants[2] and constants[2].is_poison else None


@fold("arith.trunci")
def truncation_of_extension(op: Operation, constants: Adaptor) -> Answer:
    extension = producer(op.operands[0], "arith.extui", "arith.extsi")
    if extension and extension.operands[0].type is op.result.type:
        return extension.operands[0]
    return None


@fold("arith.extui", "arith.extsi")
@planted("extsi-of-extui", "extsi(extui(x)) becomes extsi(x)", also="arith.extui")
def extension_of_extension(op: Operation, constants: Adaptor, also: str = "") -> Answer:
    inner = producer(op.operands[0], op.name, also)
    if inner is None:
        return None
    op.operands[0] = inner.operands[0]
    return IN_PLACE


@fold("arith.addui_extended")
def extended_sum_with_zero(op: Operation, constants: Adaptor) -> Answer:
    return FoldResults(op.operands[0], 0) if constants[1] and constants[1].is_zero else None


@fold("arith.mului_extended", "arith.mulsi_extended")
@planted("mulsi-extended-one", "the high half of mulsi_extended(x, 1) becomes 0", sign_high=0)
def extended_product(op: Operation, constants: Adaptor, sign_high: int | None = KEEP) -> Answer:
    """Times one, the signed high half is the sign of the other factor, which needs an op."""
    if constants[1] and constants[1].is_zero:
        return FoldResults(0, 0)
    if constants[1] and constants[1].is_one:
        return FoldResults(op.operands[0], 0 if op.name == "arith.mului_extended" else sign_high)
    return None


@fold("arith.mului_extended")
def extended_product_of_bits(op: Operation, constants: Adaptor) -> Answer:
    return FoldResults(KEEP, 0) if width_of(op.operands[0].type) == 1 else None
