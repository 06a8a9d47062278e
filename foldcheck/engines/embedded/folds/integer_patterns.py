"""Integer rewrites that create ops."""

import operator

from foldcheck.engines.embedded.folds.integer_identities import producer
from foldcheck.engines.embedded.rewriter import Rewriter
from foldcheck.engines.embedded.rules import Answer, pattern, planted
from foldcheck.ir import NO_ATTRIBUTES, Operation
from foldcheck.protocol.constants import constant_of, fold_lanes

_SIGNED_DIVISIONS = ("arith.divsi", "arith.ceildivsi", "index.divs", "index.ceildivs")
_COMBINE = {"arith.muli": operator.mul, "arith.addi": operator.add, "arith.xori": operator.xor}


@pattern(*_COMBINE)
@planted("mul-chain-nsw", "reassociating a product or a sum keeps nsw and nuw", keeps_flags=True)
def reassociate(op: Operation, rewriter: Rewriter, keeps_flags: bool = False) -> Answer:
    """`(x * a) * b` to `x * (a * b)`. The flags must go: the new op may overflow where none did."""
    inner = producer(op.operands[0], op.name)
    if inner is None or inner is op:
        return None
    type = op.result.type
    factors = constant_of(inner.operands[1]), constant_of(op.operands[1])
    combined = fold_lanes(type, _COMBINE[op.name], *factors)
    if combined is None:
        return None
    operands = inner.operands[0], rewriter.constant(combined, type)
    attributes = {**inner.attributes, **op.attributes} if keeps_flags else NO_ATTRIBUTES
    return rewriter.create(op.name, operands, [type], attributes).result


@pattern("arith.divui")
def division_by_power_of_two(op: Operation, rewriter: Rewriter) -> Answer:
    divisor, type = constant_of(op.operands[1]), op.result.type
    if not (divisor and divisor.bits and divisor.bits.bit_count() == 1):
        return None
    amount = rewriter.constant(divisor.bits.bit_length() - 1, type)
    shift = "arith.shrui" if op.name == "arith.divui" else "arith.shrsi"
    return rewriter.create(shift, [op.operands[0], amount], [type]).result


@pattern(*_SIGNED_DIVISIONS)
@planted("divsi-to-shift", "a signed division by a power of two becomes shrsi, which rounds down")
def signed_division_by_power_of_two(op: Operation, rewriter: Rewriter) -> Answer:
    return division_by_power_of_two(op, rewriter)


@pattern("arith.addui_extended", "arith.mului_extended", "arith.mulsi_extended")
def only_low_half_used(op: Operation, rewriter: Rewriter) -> Answer:
    low, high = op.results
    if rewriter.is_used(high) or not rewriter.is_used(low):
        return None
    name = "arith.addi" if op.name == "arith.addui_extended" else "arith.muli"
    rewriter.replace_uses(low, rewriter.create(name, op.operands, [low.type]).result)
    rewriter.erase()
    return None
