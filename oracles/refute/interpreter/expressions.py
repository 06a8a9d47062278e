"""Each primitive as a Python expression on numpy scalars or arrays.

A term is kept as a `bool`, as a `uint64`, or as a native float where it comes from or goes to
arithmetic. One of more than 64 bits is a Python integer, or an array of them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from foldcheck.oracles.prove.evaluation import computed
from foldcheck.oracles.refute.interpreter.work import Cost
from foldcheck.terms import Term, float_columns
from foldcheck.terms.comparisons import SELECT
from foldcheck.terms.float_layout import Layout
from foldcheck.terms.float_terms import FloatPrimitive
from foldcheck.terms.logic import AND, NOT, OR, XOR

Form = type[np.generic]
BOOL: Form = np.bool_
BITS: Form = np.uint64
_WIDE: Form = np.object_
_NATIVE: dict[str, Form] = {"f32": np.float32, "f64": np.float64}
_UNSIGNED: dict[Form, str] = {np.float32: "uint32", np.float64: "uint64"}
_LOGIC = {AND: " & ", OR: " | ", XOR: " ^ "}
_FLOAT_OPERATORS = {
    "add": "{} + {}",
    "mul": "{} * {}",
    "div": "{} / {}",
    "negate": "-{}",
    "absolute": "abs({})",
    "less": "{} < {}",
    "at_most": "{} <= {}",
}
_COMPARISONS = ("==", "<", ">")
_FREE = Cost(10, 10, 0)
PLAIN = Cost(70, 900, 0.5)
_SELECTION = Cost(100, 2_500, 2)
_EXACT_FLOAT = Cost(3_000, 5_000, 4)
_ANY = Cost(15_000, 50_000, 40)
_BY_ROWS = Cost(20_000, 50_000, 10_000)


class Expression(NamedTuple):
    text: str
    form: Form
    cost: Cost = PLAIN


def form_of(width: int, layout: Layout | None = None) -> Form:
    if layout is not None and layout.format.name in _NATIVE:
        return _NATIVE[layout.format.name]
    return BOOL if width == 1 else BITS if width <= 64 else _WIDE


def is_float(form: Form) -> bool:
    return form in _UNSIGNED


def literal(value: int, form: Form) -> Any:
    if is_float(form):
        return np.dtype(_UNSIGNED[form]).type(value).view(form)
    return value if form is _WIDE else form(value)


def converted(name: str, old: Form, new: Form) -> str:
    """The same bits in another form."""
    if is_float(old):
        name = f"{name}.view(np.{_UNSIGNED[old]})"
    if is_float(new):
        return f"{name}.astype(np.{_UNSIGNED[new]}).view(np.{new.__name__})"
    return f"{name}.astype(np.{new.__name__})"


def select(condition: Any, chosen: Any, other: Any) -> Any:
    if type(condition) is np.bool_:
        return chosen if condition else other
    return np.where(condition, chosen, other)


def expression(
    term: Term, forms: Sequence[Form], use: Callable[[Term, Form], str], bind: Callable[[Any], str]
) -> Expression:
    """`forms` are those of the operands. `use` names one in any form, and `bind` any object."""
    op, args, own = term.op, term.args, form_of(term.width)
    if own is not _WIDE and _WIDE not in forms:
        if op.compute is SELECT.compute:
            form = next(filter(is_float, forms), own)
            names = f"{use(args[0], BOOL)}, {use(args[1], form)}, {use(args[2], form)}"
            return Expression(f"{bind(select)}({names})", form, _SELECTION)
        if own is BOOL and (op is NOT or op in _LOGIC):
            truths = [use(arg, BOOL) for arg in args]
            return Expression(f"~{truths[0]}" if op is NOT else _LOGIC[op].join(truths), BOOL)
        if isinstance(op, FloatPrimitive):
            found = _on_floats(term, op, use, bind)
        else:
            found = _on_integers(term, use) if op.smt else None
        if found is not None:
            return found
    names = ", ".join([use(arg, _WIDE if arg.width > 64 else BITS) for arg in args])
    is_dear = op.is_by_rows or (isinstance(op, FloatPrimitive) and _WIDE in (own, *forms))
    text = f"{bind(partial(_on_anything, term, own))}({names})"
    return Expression(text, own, _BY_ROWS if is_dear else _ANY)


def _on_floats(
    term: Term, op: FloatPrimitive, use: Callable[[Term, Form], str], bind: Callable[[Any], str]
) -> Expression | None:
    layout = op.source
    if layout is None or not is_float(form := form_of(layout.width, layout)):
        return None
    if op.name == "exceeds":
        if term.value != layout.top + 1:
            return _on_integers(term, use)
        return Expression("{0} != {0}".format(use(term.args[0], form)), BOOL)
    if op.name == "near":
        return Expression(use(term.args[0], form), form, _FREE)
    if op.name in _FLOAT_OPERATORS:
        names = [use(arg, form) for arg in term.args]
        return Expression(_FLOAT_OPERATORS[op.name].format(*names), form if op.target else BOOL)
    if (function := float_columns.native(op.name)) is None:
        return None
    text = f"{bind(function)}({', '.join([use(arg, form) for arg in term.args])})[()]"
    return Expression(text, form, _EXACT_FLOAT)


class _Source:
    """Stands for an operand of `Primitive.compute`, which then spells out what it does."""

    def __init__(self, text: str, steps: int = 0, is_truth: bool = False) -> None:
        self.text, self.steps, self.is_truth = text, steps, is_truth

    def __format__(self, _: str) -> str:
        return self.text

    def combined(self, sign: str, other: Any, *, is_first: bool) -> "_Source":
        is_neutral = type(other) is not _Source and int(other) == _NEUTRAL.get(sign)
        if is_neutral and not self.is_truth and (is_first or sign in "+|^*&"):
            return self
        a, b = (self, other) if is_first else (other, self)
        steps = self.steps + getattr(other, "steps", 0) + (8 if sign == "//" else 1)
        return _Source(f"({a:d} {sign} {b:d})", steps, sign in _COMPARISONS)


_NEUTRAL = {"+": 0, "-": 0, "|": 0, "^": 0, "<<": 0, ">>": 0, "*": 1, "&": 2**64 - 1}
_OPERATORS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "floordiv": "//",
    "and": "&",
    "or": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
    "eq": "==",
    "lt": "<",
    "gt": ">",
}
for _name, _sign in _OPERATORS.items():
    setattr(_Source, f"__{_name}__", lambda a, b, s=_sign: a.combined(s, b, is_first=True))
    setattr(_Source, f"__r{_name}__", lambda a, b, s=_sign: a.combined(s, b, is_first=False))


def _on_integers(term: Term, use: Callable[[Term, Form], str]) -> Expression | None:
    operands = [_Source(use(arg, BITS)) if arg.known is None else arg.known for arg in term.args]
    try:
        found = term.op.compute(term, *operands)
    except (AttributeError, TypeError):
        return None
    if type(found) is not _Source:
        return None
    text = found.text if found.is_truth or term.width > 1 else f"{found.text} != 0"
    return Expression(text, form_of(term.width), Cost(*[found.steps * part for part in PLAIN]))


def _on_anything(term: Term, form: Form, *operands: Any) -> Any:
    if not any(type(operand) is np.ndarray for operand in operands):
        return literal(int(term.op.compute(term, *map(int, operands))), form)
    types = [object if arg.width > 64 else np.uint64 for arg in term.args]
    columns = np.broadcast_arrays(*map(np.asarray, operands, types))
    rows = computed(term, [column.reshape(-1) for column in columns])
    return rows.reshape(columns[0].shape).astype(form, copy=False)
