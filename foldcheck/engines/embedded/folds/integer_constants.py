"""Constant folding of the integer ops of `arith` and `index`."""

import operator
from collections.abc import Callable, Sequence
from functools import partial

from foldcheck.engines.embedded.rules import Answer, fold, planted, removable
from foldcheck.ir import Attribute, DenseAttr, IntegerAttr, Operation, Type, signed
from foldcheck.protocol.constants import Adaptor, Constant, constant_attr, fold_lanes
from foldcheck.protocol.results import FoldResults

removable("arith", "index", "ub")

_Lane = Callable[[int, int, int], int | None]
"""From a width and two unsigned operands to a result, or to `None` where there is none."""


def width_of(type: Type) -> int:
    return getattr(type.element, "width", 0)


def _unsigned(compute: Callable[[int, int], int]) -> _Lane:
    return lambda n, a, b: compute(a, b)


def _signed(compute: Callable[[int, int], int]) -> _Lane:
    return lambda n, a, b: compute(signed(a, n), signed(b, n))


def _unsigned_division(compute: Callable[[int, int], int]) -> _Lane:
    return lambda n, a, b: compute(a, b) if b else None


def _signed_division(compute: Callable[[int, int], int]) -> _Lane:
    def lane(n: int, a: int, b: int) -> int | None:
        overflows = a == 1 << (n - 1) and signed(b, n) == -1
        return None if b == 0 or overflows else compute(signed(a, n), signed(b, n))

    return lane


def _toward_zero(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _ceiling(a: int, b: int) -> int:
    return -(-a // b)


_BINARY: dict[tuple[str, str], _Lane] = {
    ("addi", "add"): _unsigned(operator.add),
    ("subi", "sub"): _unsigned(operator.sub),
    ("muli", "mul"): _unsigned(operator.mul),
    ("andi", "and"): _unsigned(operator.and_),
    ("ori", "or"): _unsigned(operator.or_),
    ("xori", "xor"): _unsigned(operator.xor),
    ("maxui", "maxu"): _unsigned(max),
    ("minui", "minu"): _unsigned(min),
    ("maxsi", "maxs"): _signed(max),
    ("minsi", "mins"): _signed(min),
    ("divui", "divu"): _unsigned_division(operator.floordiv),
    ("ceildivui", "ceildivu"): _unsigned_division(_ceiling),
    ("remui", "remu"): _unsigned_division(operator.mod),
    ("divsi", "divs"): _signed_division(_toward_zero),
    ("ceildivsi", "ceildivs"): _signed_division(_ceiling),
    ("floordivsi", "floordivs"): _signed_division(operator.floordiv),
    ("remsi", "rems"): _signed_division(lambda a, b: a - b * _toward_zero(a, b)),
    ("shli", "shl"): lambda n, a, b: a << b if b < n else None,
    ("shrui", "shru"): lambda n, a, b: a >> b if b < n else None,
    ("shrsi", "shrs"): lambda n, a, b: signed(a, n) >> b if b < n else None,
}
_ARITH = {f"arith.{name}": lane for (name, _), lane in _BINARY.items()}
_INDEX = {f"index.{name}": lane for (_, name), lane in _BINARY.items()}

_ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)
PREDICATES = (
    *map(_unsigned, (operator.eq, operator.ne)),
    *map(_signed, _ORDERS),
    *map(_unsigned, _ORDERS),
)
"""By the number of a `cmpi` predicate."""


def predicate_of(op: Operation) -> int:
    predicate = op.attributes["predicate"]
    assert isinstance(predicate, IntegerAttr)
    return predicate.bits


def _lanewise(
    op: Operation, constants: Sequence[Constant | None], lane: _Lane, result: int = 0
) -> Attribute | None:
    if None in constants:
        return None
    width = width_of(op.operands[0].type)
    return fold_lanes(op.results[result].type, partial(lane, width), *constants)


@fold(*_ARITH)
@planted("constants-swapped", "two constants are folded in the wrong order", order=-1)
def binary(op: Operation, constants: Adaptor, order: int = 1) -> Attribute | None:
    return _lanewise(op, constants[::order], _ARITH[op.name])


@fold(*_ARITH)
@planted("last-lane", "a shaped constant is folded wrongly in its last lane only")
def one_wrong_lane(op: Operation, constants: Adaptor) -> Answer:
    right = binary(op, constants)
    if not isinstance(right, DenseAttr) or not right.type.is_static:
        return None
    lanes = Constant(right, right.type).lanes
    return constant_attr([*lanes[:-1], lanes[-1] ^ 1], right.type) if lanes else None


@fold(*_ARITH)
@planted("narrow-i32", "constants are folded in 16 bits, at i32 only")
def one_wrong_width(op: Operation, constants: Adaptor) -> Answer:
    def lane(n: int, a: int, b: int) -> int | None:
        bits = _ARITH[op.name](n, a, b)
        return bits and bits % 2**16

    return _lanewise(op, constants, lane) if width_of(op.result.type) == 32 else None


@fold(*_INDEX)
def index_binary(op: Operation, constants: Adaptor) -> Answer:
    """An `index` op may run at 32 bits or at 64, so the constant must be right at both."""

    def lane(n: int, a: int, b: int) -> int | None:
        wide, narrow = _INDEX[op.name](n, a, b), _INDEX[op.name](32, a % 2**32, b % 2**32)
        return None if wide is None or narrow is None or (wide - narrow) % 2**32 else wide

    return _lanewise(op, constants, lane)


@fold("arith.cmpi")
def comparison(op: Operation, constants: Adaptor) -> Answer:
    return _lanewise(op, constants, PREDICATES[predicate_of(op)])


@fold("arith.extui", "arith.extsi", "arith.trunci", "arith.index_cast", "arith.index_castui")
@planted(
    "extension-signs",
    "a constant is extended with the wrong signedness",
    with_sign=("arith.extui", "arith.index_castui"),
)
def cast(
    op: Operation,
    constants: Adaptor,
    with_sign: tuple[str, ...] = ("arith.extsi", "arith.index_cast"),
) -> Answer:
    source = op.operands[0].type
    extend = partial(signed, width=width_of(source)) if op.name in with_sign else int
    return fold_lanes(op.result.type, extend, *constants)


_HALVES: dict[str, tuple[_Lane, _Lane]] = {
    "arith.addui_extended": (_ARITH["arith.addi"], lambda n, a, b: (a + b) >> n),
    "arith.mului_extended": (_ARITH["arith.muli"], lambda n, a, b: a * b >> n),
    "arith.mulsi_extended": (
        _ARITH["arith.muli"],
        lambda n, a, b: signed(a, n) * signed(b, n) >> n,
    ),
}


@fold(*_HALVES)
def extended(op: Operation, constants: Adaptor) -> Answer:
    low, high = (_lanewise(op, constants, lane, n) for n, lane in enumerate(_HALVES[op.name]))
    return low and high and FoldResults(low, high)
