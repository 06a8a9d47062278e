"""LLVM's `undef`: each use of it, or of a value that was computed from it, may see other bits.

Such a value's terms hold *live* unknowns, and each use replaces them with new ones, its *picks*.
The target's picks are any. Those of the source are its own to make, as are all its choices.

An input that may be undef is any set of values. Its picks keep its unknown as their `root`, and a
proof lets the source pick only what the target has shown to be in the set.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar

from foldcheck.ir import Type
from foldcheck.ir.aggregates import STORED_POINTER
from foldcheck.reasons import Ground, Reason
from foldcheck.semantics.approximations import Direction
from foldcheck.semantics.choices import Deviation, Life, Pick
from foldcheck.semantics.hidden_operands import terms_in
from foldcheck.semantics.lanes import for_each, some_position
from foldcheck.semantics.memory.views import MemRef
from foldcheck.semantics.run import Run
from foldcheck.terms import FALSE, Datum, Lane, Position, Shaped, Symbol, Term, unknown
from foldcheck.terms.aggregates import Aggregate, leaves
from foldcheck.terms.data import Scalar, constant_lane, lane_class, poison_lane
from foldcheck.terms.shaped import few_positions
from foldcheck.terms.term import UNKNOWN

UNDEF = "undef"
"""The role of the unknown that says, in a witness, whether an input is undef."""
_STEERS = Reason(Ground.UNMODELLED, "undef reaches a branch or an access outside `llvm`")
_MANY_LANES = Reason(Ground.UNMODELLED, "a long or scalable vector of undef is frozen")
_TERMS_PER_STEP = 8
_D = TypeVar("_D", bound=Datum)


def begin(ctx: Run) -> None:
    """Says that from here on a value may be undef. Its lanes may be built later."""
    ctx.record.has_undef = not ctx.stance.is_concrete


def _pick(ctx: Run, pick: Pick, width: int, type: Type | None, at: Sequence[Term] = ()) -> Term:
    ctx.record.choices += 1
    symbol = Symbol(ctx.choice_name(pick, width), width, ctx.choice_role, type)
    ctx.record.picks[symbol] = pick
    return unknown(symbol, at if pick.root else ())


def undef_bits(ctx: Run, type: Scalar) -> Term:
    return _pick(ctx, Pick(Life.LIVE), type.width, type)


def undef_lane(ctx: Run, scalar: Type) -> Lane:
    """A real run has one value for all uses. It gives the input more to do, and the output less."""
    if ctx.stance.is_concrete:
        return poison_lane(scalar) if ctx.stance.is_source else constant_lane(scalar, 0)
    if scalar is STORED_POINTER and ctx.stance.is_excusing:
        return poison_lane(scalar)
    return lane_class(scalar).build(scalar, lambda _, part: (undef_bits(ctx, part), FALSE))


def maybe_undef(ctx: Run, name: Hashable, given: Term) -> Term:
    """The bits of an input's lane. In a witness, they are one value or else wholly undef."""
    while isinstance(name, tuple) and name:
        name = name[0]
    if ctx.stance.defined_arguments is None or name in ctx.stance.defined_arguments:
        return given
    if not ctx.stance.is_lenient:
        ctx.record.picks[given.value] = Pick(Life.LIVE, given.value)
        return given
    is_undef = unknown(Symbol(given.value, 1, UNDEF), given.args)
    return is_undef.select(undef_bits(ctx, given.value.type), given)


def _is_live(ctx: Run, symbol: Symbol) -> bool:
    return symbol in ctx.record.picks and ctx.record.picks[symbol].life is Life.LIVE


def follows_undef(ctx: Run, symbol: Symbol) -> bool:
    """Whether a choice, or a result that no term describes, has a live operand in its name."""
    is_pick = symbol in ctx.record.picks
    return not is_pick and any(_varies(ctx, term) for term in terms_in(symbol.name))


def is_result(symbol: Symbol) -> bool:
    """Whether it is what an op with no terms computes from the operands in its name."""
    return symbol.role == "data" or isinstance(symbol.name, Deviation)


def _is_renamed(ctx: Run, symbol: Symbol) -> bool:
    """Such a result goes with its operands. As an excuse, a choice does too."""
    may_be = ctx.stance.is_excusing if ctx.stance.is_lenient else is_result(symbol)
    return may_be and follows_undef(ctx, symbol)


def _varies(ctx: Run, term: Term) -> bool:
    found = ctx.record.varying.get(term)
    if found is None:
        found = term.op is UNKNOWN and (_is_live(ctx, term.value) or _is_renamed(ctx, term.value))
        for operand in term.args:
            found = found or _varies(ctx, operand)
        ctx.record.varying[term] = found
    return found


def _fields(datum: Datum) -> Iterator[tuple[str, Any]]:
    """The terms and the lanes that a lane or a pointer is made of."""
    slots = (name for cls in type(datum).__mro__ for name in vars(cls).get("__slots__", ()))
    for name in ("block", "base", "poison", "basis") if isinstance(datum, MemRef) else slots:
        if isinstance(field := getattr(datum, name), Term | Lane):
            yield name, field


def varies(ctx: Run, datum: Any) -> bool:
    """Whether two uses of a lane or a pointer may see other bits."""
    if isinstance(datum, Term):
        return _varies(ctx, datum)
    return ctx.record.has_undef and any(varies(ctx, field) for _, field in _fields(datum))


def redrawn(ctx: Run, datum: _D, life: Life = Life.LIVE) -> _D:
    """What one use sees. All its lanes see the same picks."""
    seen: dict[Term, Term] = {}

    def new(term: Term) -> Term:
        if term not in seen and _varies(ctx, term):
            ctx.spend(len(seen) % _TERMS_PER_STEP == 1)
            operands = []
            for operand in term.args:
                operands.append(new(operand))
            if term.op is UNKNOWN and _is_live(ctx, symbol := term.value):
                root = ctx.record.picks[symbol].root
                seen[term] = _pick(ctx, Pick(life, root), term.width, symbol.type, operands)
            elif term.op is UNKNOWN and _is_renamed(ctx, symbol := term.value):
                seen[term] = unknown(symbol._replace(name=renamed(symbol.name)), operands)
            else:
                seen[term] = term.op.rebuild(term, *operands)
        return seen.get(term, term)

    def renamed(name: Any) -> Any:
        if not isinstance(name, tuple):
            return new(name) if isinstance(name, Term) else name
        return getattr(name, "_make", type(name))([*map(renamed, name)])

    def changed(old: Any) -> Any:
        if isinstance(old, Term):
            return new(old)
        if not varies(ctx, old):
            return old
        fields = {name: changed(field) for name, field in _fields(old)}
        if isinstance(old, MemRef):
            return replace(old, **fields)
        twin = copy(old)
        for name, field in fields.items():
            setattr(twin, name, field)
        return twin

    return each_lane(datum, changed) if ctx.record.has_undef else datum


def each_lane(datum: Any, change: Callable[[Any], Any]) -> Any:
    """Changes each lane or pointer of a value. The lanes of a shape are changed when asked for."""
    if isinstance(datum, Aggregate):
        return datum.map(lambda leaf: each_lane(leaf, change))
    if isinstance(datum, Shaped):
        return Shaped(datum.shape, lambda at: change(datum.at(at)), datum.shape_poison)
    return change(datum)


def frozen(ctx: Run, datum: _D) -> _D:
    """With picks that all later uses see."""
    large = [x for x in leaves([datum]) if isinstance(x, Shaped) and not few_positions(x.shape)]
    for vector in large if ctx.record.has_undef else ():
        # One pick would stand for those of all lanes.
        if varies(ctx, vector.at(some_position(vector.shape, "frozen", "lane"))):
            ctx.assume(FALSE, _MANY_LANES)
    return redrawn(ctx, datum, Life.FROZEN)


def definite(ctx: Run, datum: _D, *, or_poison: bool = True) -> _D:
    """For an op that is undefined if two uses of `datum` may differ, as a branch is.

    Unless it may be poison, it is undefined for that too.
    """
    if or_poison and not ctx.record.has_undef:
        return datum
    first, second = redrawn(ctx, datum, Life.SEEN), redrawn(ctx, datum, Life.SEEN)
    _require_same(ctx, first, second, or_poison)
    return first


def _require_same(ctx: Run, first: Any, second: Any, or_poison: bool) -> None:
    def visit(ctx: Run, at: Position) -> None:
        _require_same(ctx, first.at(at), second.at(at), or_poison)

    if isinstance(first, Aggregate):
        for pair in zip(first.members, second.members, strict=True):
            _require_same(ctx, *pair, or_poison)
    elif isinstance(first, Shaped):
        for_each(ctx, first.shape, visit)
    else:
        pairs = zip(_parts(first), _parts(second), strict=True)
        for (a, bad), (b, _) in pairs:
            ctx.undefined_if(a.ne(b) & ~bad if or_poison else a.ne(b) | bad)


def _parts(datum: Lane | MemRef) -> Sequence[tuple[Term, Term]]:
    if isinstance(datum, MemRef):
        return [(datum.block, datum.poison), (datum.base, datum.poison)]
    return datum.parts()


def note_steering(ctx: Run, operands: Sequence[Datum]) -> None:
    """Outside `llvm`, an op with regions, successors or memory knows of no undef.

    It keeps its picks live, so that later uses may see it take two paths or reach two places.
    """
    for datum in operands if ctx.record.has_undef else ():
        for x in _lanes(datum):
            if isinstance(x, Lane | MemRef) and varies(ctx, x):
                ctx.approximate(Direction.MORE_BEHAVIOURS, _STEERS, ctx.running)
                if not (ctx.stance.is_source or ctx.stance.is_lenient):
                    # A branch or an access that depends on undef is undefined.
                    for (a, bad), (b, _) in zip(_parts(x), _parts(redrawn(ctx, x)), strict=True):
                        ctx.assume(a.eq(b) | bad, _STEERS)


def _lanes(datum: Datum) -> list[Any]:
    """Each one of a small shape, or an unknown one that stands for each."""
    if not isinstance(datum, Shaped):
        return [datum]
    few = few_positions(datum.shape)
    places = [some_position(datum.shape, "steering", "lane")] if few is None else few
    return [datum.at(at) for at in places]
