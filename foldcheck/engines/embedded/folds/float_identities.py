"""Float identities and reassociation, and the wrong rewrites that resemble them."""

import math
from fractions import Fraction

from foldcheck.engines.embedded.folds.float_constants import (
    PREDICATES,
    fold_numbers,
    format_of,
    multiply,
    reciprocal,
)
from foldcheck.engines.embedded.folds.integer_constants import predicate_of
from foldcheck.engines.embedded.folds.integer_identities import (
    constant_to_the_right,
    idempotent,
    producer,
)
from foldcheck.engines.embedded.rewriter import Rewriter
from foldcheck.engines.embedded.rules import Answer, fold, pattern, planted, trait
from foldcheck.ir import OpaqueAttr, Operation
from foldcheck.protocol.constants import Adaptor, Constant, constant_of

_EXTREMES = ("arith.maximumf", "arith.minimumf", "arith.maxnumf", "arith.minnumf")

trait("arith.addf", "arith.mulf", *_EXTREMES)(constant_to_the_right)
fold(*_EXTREMES)(idempotent)


def _allows(op: Operation, flag: str) -> bool:
    flags = op.attributes.get("fastmath")
    names = flags.body.replace(",", " ").split() if isinstance(flags, OpaqueAttr) else []
    return flag in names or "fast" in names


def _value(constant: Constant | None) -> Fraction | float:
    """NaN, unless it is one number in every lane."""
    if constant is None or constant.bits is None:
        return math.nan
    return format_of(constant.type).decode(constant.bits)


@fold("arith.addf", "arith.subf")
@planted("addf-zero", "x + 0.0 becomes x, which is wrong for -0.0", any_zero="arith.addf")
@planted("subf-negative-zero", "x - -0.0 becomes x, which is wrong for -0.0", any_zero="arith.subf")
def float_zero_is_neutral(op: Operation, constants: Adaptor, any_zero: str = "") -> Answer:
    zero = _value(constants[1])
    has_neutral_sign = isinstance(zero, float) == (op.name == "arith.addf")
    is_neutral = has_neutral_sign or _allows(op, "nsz") or op.name == any_zero
    return op.operands[0] if zero == 0 and is_neutral else None


@fold("arith.mulf", "arith.divf")
def float_one_is_neutral(op: Operation, constants: Adaptor) -> Answer:
    return op.operands[0] if _value(constants[1]) == 1 else None


@fold("arith.mulf")
@planted("mulf-zero", "x * 0.0 becomes 0.0 without nnan and nsz", needs=())
def float_zero_absorbs(
    op: Operation, constants: Adaptor, needs: tuple[str, ...] = ("nnan", "nsz")
) -> Answer:
    allowed = all(_allows(op, flag) for flag in needs)
    return op.operands[1] if allowed and _value(constants[1]) == 0 else None


@fold("arith.subf")
@planted("subf-self", "x - x becomes 0.0, which is wrong for infinities and NaN", needs_flag=False)
def float_self_difference(op: Operation, constants: Adaptor, needs_flag: bool = True) -> Answer:
    allowed = _allows(op, "nnan") or not needs_flag
    return 0 if allowed and op.operands[0] is op.operands[1] else None


@fold("arith.negf")
def float_double_negation(op: Operation, constants: Adaptor) -> Answer:
    inner = producer(op.operands[0], "arith.negf")
    return inner.operands[0] if inner else None


@fold("arith.cmpf")
@planted("cmpf-self", "x is compared with itself as if it were never NaN", cases="=")
def float_self_comparison(op: Operation, constants: Adaptor, cases: str = "=?") -> Answer:
    answers = {relation in PREDICATES[predicate_of(op)] for relation in cases}
    return int(answers.pop()) if op.operands[0] is op.operands[1] and len(answers) == 1 else None


@pattern("arith.mulf")
@planted("mul-chain-float", "(x * a) * b becomes x * (a * b) without reassoc", needs_flag=False)
def reassociate_floats(op: Operation, rewriter: Rewriter, needs_flag: bool = True) -> Answer:
    inner = producer(op.operands[0], op.name)
    if inner is None or inner is op:
        return None
    if needs_flag and not (_allows(op, "reassoc") and _allows(inner, "reassoc")):
        return None
    factors = constant_of(inner.operands[1]), constant_of(op.operands[1])
    combined = fold_numbers(op, multiply, *factors)
    if combined is None:
        return None
    operands = inner.operands[0], rewriter.constant(combined, op.result.type)
    # Of the flags, only `reassoc` is sure to hold for the new product.
    attributes = {"fastmath": OpaqueAttr("#arith.fastmath<reassoc>")} if needs_flag else {}
    return rewriter.create(op.name, operands, [op.result.type], attributes).result


@pattern("arith.divf")
@planted("divf-reciprocal", "x / c becomes x * (1 / c) without arcp", needs_flag=False)
def multiply_by_reciprocal(op: Operation, rewriter: Rewriter, needs_flag: bool = True) -> Answer:
    factor = fold_numbers(op, reciprocal, constant_of(op.operands[1]))
    if factor is None:
        return None
    divisor, inverse = _value(constant_of(op.operands[1])), _value(Constant(factor, op.result.type))
    is_exact = isinstance(divisor, Fraction) and isinstance(inverse, Fraction)
    if not is_exact or not inverse:
        return None
    if needs_flag and divisor * inverse != 1 and not _allows(op, "arcp"):
        return None
    operands = op.operands[0], rewriter.constant(factor, op.result.type)
    return rewriter.create("arith.mulf", operands, [op.result.type]).result


@pattern("arith.truncf")
@planted("truncf-chain", "two truncf become one, which rounds once where they rounded twice")
def one_rounding_for_two(op: Operation, rewriter: Rewriter) -> Answer:
    inner = producer(op.operands[0], op.name)
    return rewriter.create(op.name, inner.operands, [op.result.type]).result if inner else None
