"""Terms: a shared graph of bit-vector operations. A truth value is a term of width 1.

Equal terms are one object, so `is` proves equality. It never proves a difference.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from foldcheck.errors import TooLarge
from foldcheck.ir.types import Type
from foldcheck.limits import MAX_TERMS


class Primitive:
    """One kind of node.

    `compute(term, *operands)` gives its unsigned value. The operands are all Python integers, or
    all numpy arrays that broadcast together: of `uint64`, or of objects where the term or an
    operand is wider than 64 bits.

    `smt(term, *operands)` gives its SMT-LIB text. A `boolean` primitive takes and gives `Bool`
    wherever a width is 1; any other sees only bit-vectors. With no `smt`, the solver takes the
    primitive as an uninterpreted function. It tries that first for a `hard` one.
    """

    is_by_rows = False
    """Whether numpy has no exact function for it, so that a column is computed row by row."""

    def __init__(
        self,
        name: str,
        compute: Callable[..., Any],
        smt: Callable[..., str] | None,
        *,
        boolean: bool = False,
        hard: bool = False,
        commutative: bool = False,
    ) -> None:
        self.name = name
        self.compute = compute
        self.smt = smt
        self.boolean = boolean
        self.hard = hard
        self.commutative = commutative
        self.rebuild: Callable[..., Term] = lambda old, *args: node(
            self, args, old.width, old.value
        )


class Symbol(NamedTuple):
    """An unknown: a variable, or an uninterpreted function where it is applied to operands.

    Roles: `data` and `poison` are an input's bits and poison; `extent`, `block`, `address` and
    `lane` are a dynamic extent, the two parts of a pointer, and a position; a `choice` is made by
    the program, and an `excuse` is any that works for the rewrite. `undef` says that an input is.
    `type` guides sampling.
    """

    name: Hashable
    width: int
    role: str = "data"
    type: Type | None = None


class Term:
    """`value` is a constant's bits, an unknown's `Symbol`, or a primitive's parameter.

    `maximum` bounds the unsigned value, and `known` is that value if this is a constant.
    Operators wrap, and read their operands as unsigned.
    """

    __slots__ = ("args", "known", "maximum", "op", "serial", "value", "width")

    def __init__(
        self, op: Primitive, args: tuple["Term", ...], width: int, value: Any, maximum: int
    ) -> None:
        self.op = op
        self.args = args
        self.width = width
        self.value = value
        self.maximum = maximum
        self.known = maximum if op is CONSTANT else None
        self.serial = next(_serials)

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1

    def lift(self, other: "Term | int") -> "Term":
        """`other` as a term of this width."""
        if not isinstance(other, Term):
            return constant(other, self.width)
        if other.width != self.width:
            raise TypeError(f"the widths {self.width} and {other.width} differ")
        return other

    def __add__(self, other: "Term | int") -> "Term":
        return rules.combine(self, self.lift(other), 1)

    def __sub__(self, other: "Term | int") -> "Term":
        return rules.combine(self, self.lift(other), -1)

    def __rsub__(self, other: int) -> "Term":
        return self.lift(other) - self

    def __neg__(self) -> "Term":
        return self * -1

    def __mul__(self, other: "Term | int") -> "Term":
        return rules.multiply(self, self.lift(other))

    def __floordiv__(self, other: "Term | int") -> "Term":
        return rules.udiv(self, self.lift(other))

    def __mod__(self, other: "Term | int") -> "Term":
        return rules.urem(self, self.lift(other))

    def sdiv(self, other: "Term | int") -> "Term":
        """The signed quotient, toward zero."""
        return rules.sdiv(self, self.lift(other))

    def srem(self, other: "Term | int") -> "Term":
        """The signed remainder, with the sign of the dividend."""
        return rules.srem(self, self.lift(other))

    def __and__(self, other: "Term | int") -> "Term":
        if other is self or (other is TRUE and self.width == 1):
            return self
        other = self.lift(other)
        return other if self is TRUE else rules.bitwise_and((self, other))

    def __or__(self, other: "Term | int") -> "Term":
        if other is self or (other is FALSE and self.width == 1):
            return self
        other = self.lift(other)
        return other if self is FALSE else rules.bitwise_or((self, other))

    def __xor__(self, other: "Term | int") -> "Term":
        return rules.xor(self, self.lift(other))

    def __invert__(self) -> "Term":
        return TRUE if self is FALSE else FALSE if self is TRUE else rules.invert(self)

    __radd__, __rmul__, __rand__, __ror__, __rxor__ = __add__, __mul__, __and__, __or__, __xor__

    def __lshift__(self, amount: "Term | int") -> "Term":
        """Like the other shifts, by the width or more it shifts every bit out."""
        return rules.shl(self, self.lift(amount))

    def __rshift__(self, amount: "Term | int") -> "Term":
        return rules.lshr(self, self.lift(amount))

    def ashr(self, amount: "Term | int") -> "Term":
        return rules.ashr(self, self.lift(amount))

    def eq(self, other: "Term | int") -> "Term":
        return TRUE if other is self else rules.equal(self, self.lift(other))

    def ne(self, other: "Term | int") -> "Term":
        return ~self.eq(other)

    def ult(self, other: "Term | int") -> "Term":
        return rules.below(self, self.lift(other))

    def ule(self, other: "Term | int") -> "Term":
        return ~self.lift(other).ult(self)

    def slt(self, other: "Term | int") -> "Term":
        return rules.less(self, self.lift(other))

    def sle(self, other: "Term | int") -> "Term":
        return ~self.lift(other).slt(self)

    @property
    def negative(self) -> "Term":
        return self.slt(0)

    def select(self, chosen: "Term", other: "Term") -> "Term":
        """`chosen` where this condition holds, else `other`."""
        return rules.select(self, chosen, chosen.lift(other))

    def extract(self, low: int, width: int) -> "Term":
        return rules.extract(self, low, width)

    def above(self, low: "Term") -> "Term":
        """These bits, with those of `low` below them."""
        return rules.concat(self, low)

    def zext(self, width: int) -> "Term":
        """Zero extension, or the low bits if `width` is narrower."""
        return rules.zext(self, width)

    def sext(self, width: int) -> "Term":
        """Sign extension, or the low bits if `width` is narrower."""
        return rules.sext(self, width)

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value yet: use select(), or compare with `is TRUE`")

    def __repr__(self) -> str:
        if self.op is CONSTANT:
            return f"{self.value}:{self.width}"
        return f"<{self.value.name if self.op is UNKNOWN else self.op.name}:{self.width}>"


_Binary = Callable[[Term, Term], Term]


class Rules:
    """The simplifying constructors that `Term`'s operators call.

    They are written with those operators, so they cannot be imported here. `arithmetic`, `bits`,
    `comparisons` and `logic` each set their own, and the package loads all four.
    """

    combine: Callable[[Term, Term, int], Term]
    multiply: _Binary
    udiv: _Binary
    urem: _Binary
    sdiv: _Binary
    srem: _Binary
    xor: _Binary
    shl: _Binary
    lshr: _Binary
    ashr: _Binary
    concat: _Binary
    equal: _Binary
    below: _Binary
    less: _Binary
    bitwise_and: Callable[[Sequence[Term]], Term]
    bitwise_or: Callable[[Sequence[Term]], Term]
    invert: Callable[[Term], Term]
    select: Callable[[Term, Term, Term], Term]
    extract: Callable[[Term, int, int], Term]
    zext: Callable[[Term, int], Term]
    sext: Callable[[Term, int], Term]


rules = Rules()
_serials = count()
_table: dict[tuple[Any, ...], Term] = {}
_constants: dict[tuple[int, int], Term] = {}
_room = MAX_TERMS
_MAX_KEPT_CONSTANTS = 50_000
_CONSTANTS_PER_TERM = 8

CONSTANT = Primitive("constant", lambda term: term.value, None)
UNKNOWN = Primitive("unknown", lambda term: NotImplemented, None)
UNKNOWN.rebuild = lambda old, *args: unknown(old.value, args)


def constant(value: int, width: int) -> Term:
    value &= (1 << width) - 1
    term = _constants.get((value, width))
    if term is None:
        # A meaning that counts without end may build nothing but constants.
        if len(_constants) > _MAX_KEPT_CONSTANTS + _CONSTANTS_PER_TERM * _room:
            raise TooLarge(_room, "terms")
        term = _constants[value, width] = Term(CONSTANT, (), width, value, value)
    return term


FALSE, TRUE = constant(0, 1), constant(1, 1)


def node(
    op: Primitive, args: tuple[Term, ...], width: int, value: Any = None, maximum: int | None = None
) -> Term:
    """The one term with these parts, or its value if all operands are constants."""
    key = (op, args, width, value)
    term = _table.get(key)
    if term is None:
        if len(_table) > _room:
            raise TooLarge(_room, "terms")
        term = Term(op, args, width, value, (1 << width) - 1 if maximum is None else maximum)
        if op is not UNKNOWN:
            for arg in args:
                if arg.op is not CONSTANT:
                    break
            else:
                term = constant(int(op.compute(term, *[arg.value for arg in args])), width)
        if maximum == 0:
            term = constant(0, width)
        _table[key] = term
    return term


def unknown(symbol: Symbol, args: Sequence[Term] = ()) -> Term:
    return node(UNKNOWN, tuple(args), symbol.width, symbol)


def forget(room: int = MAX_TERMS) -> None:
    """Starts a new graph of at most `room` terms. Older ones stay valid, and are not shared."""
    global _room
    _room = room
    _table.clear()
    if len(_constants) > _MAX_KEPT_CONSTANTS:
        _constants.clear()
        _constants.update({(0, 1): FALSE, (1, 1): TRUE})


def ordered(roots: Iterable[Term]) -> list[Term]:
    """Every term under `roots`, each after its operands."""
    order = []
    done: dict[Term, bool] = {}
    stack = list(roots)
    while stack:
        term = stack[-1]
        state = done.get(term)
        if state is None and term.args:
            done[term] = False
            stack += term.args
            continue
        stack.pop()
        if not state:
            done[term] = True
            order.append(term)
    return order


def rebuilt(term: Term, new: Mapping[Term, Term]) -> Term:
    """`term` with the `new` term for each operand, simplified again."""
    args = tuple([new[arg] for arg in term.args])
    return term if args == term.args else term.op.rebuild(term, *args)


def rewrite(root: Term, replace: Callable[[Term], Term]) -> Term:
    """`root` built again, with `replace` applied to each unknown after its operands."""
    new: dict[Term, Term] = {}
    for term in ordered([root]):
        built = rebuilt(term, new)
        new[term] = replace(built) if term.op is UNKNOWN else built
    return new[root]


def substitute(root: Term, replacements: Mapping[Term, Term]) -> Term:
    """`root` built again, with these terms replaced."""
    new = dict(replacements)
    for term in ordered([root]):
        if term not in new:
            new[term] = rebuilt(term, new)
    return new[root]


@lru_cache(maxsize=4096)
def literal(value: int, width: int) -> str:
    """A bit-vector constant in SMT-LIB."""
    return f"(_ bv{value} {width})"
