"""What a program for `mlir-runner` prints, and the CHECK lines that say what it must print."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from foldcheck.api.exports.differences import Observed
from foldcheck.api.exports.quoting import comment
from foldcheck.engines.native.driver import Body, is_nan
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, INDEX, ComplexType, FloatType, FunctionType, signed
from foldcheck.terms.float_text import float_text

_MAX_PRINTS = 16
_PRINTED_FLOATS = {"f16": "f32", "bf16": "f32", "f32": "f32", "f64": "f64"}


class Printer:
    """Prints all of a few values, and of many only those that differ.

    Unless it `is_exact`, as a library function is not, a float need not be the interpreter's to
    the digit. Then only the worst is printed, with whether it is nearer to right than to wrong.
    """

    def __init__(self, observed: Sequence[Observed], *, is_exact: bool) -> None:
        # The bits of a NaN may be any.
        rows = [x for x in observed if _is_decimal(x) or not is_nan(x.expected, x.type)]
        differing = [x for x in rows if x.differs]
        if not differing:
            raise Unsupported("the input gives a NaN of a type that cannot be printed")
        self.is_exact = is_exact
        self.observed = rows if len(rows) <= _MAX_PRINTS else differing[:_MAX_PRINTS]
        if not is_exact:
            self.observed = [max(differing, key=_distance)]

    def _bound(self, each: Observed) -> float | None:
        """How far from the expected value a float may be, where it need not be that one."""
        if self.is_exact or each.type.text not in _PRINTED_FLOATS:
            return None
        right, wrong = _numbers(each)
        if not math.isfinite(right) or right == wrong:
            return None
        return abs(right - wrong) / 2 if math.isfinite(wrong) else max(abs(right), 1) / 2

    def print(
        self, body: Body, type: FunctionType, arguments: Sequence[str], results: Sequence[str]
    ) -> None:
        for each in self.observed:
            is_result, number, at, part, axis = each.place
            values, types = (results, type.results) if is_result else (arguments, type.inputs)
            value, own = values[number], types[number]
            if axis is not None:
                keyword = own.text.partition("<")[0]
                value = body.new(f"{keyword}.dim {value}, {body.index(axis)} : {own}")
            else:
                value = body.lane(value, own, at)
                if isinstance(own.element, ComplexType):
                    value = body.part(value, own.element, part)
            if (bound := self._bound(each)) is None:
                _print(body, value, each)
            else:
                _print_if_near(body, value, each, bound)

    def checks(self) -> Iterator[str]:
        directive = "CHECK"  # The first may match a later line, but then the last finds none.
        for each in self.observed:
            is_result, number, at, part, axis = each.place
            name = f"{'result' if is_result else 'argument'} {number}"
            name = f"{name}{list(at) if at else ''}{', imaginary part' * part}"
            name = name if axis is None else f"extent {axis} of {name}"
            if each.differs:
                was, now = (_spelt(bits, each.type) for bits in (each.expected, each.actual))
                name += f" is {was}, and comes out as {now}"
            if (bound := self._bound(each)) is not None:
                name, lines = f"{name}; then whether it is within {bound:g}", ["{{.+}}", "1"]
            else:
                name += "" if _is_decimal(each) else "; its bits, the lowest first"
                lines = _printed_lines(each)
            yield from comment(name)
            for line in lines:
                yield f"// {directive}: {{{{^}}}}{line}{{{{$}}}}"
                directive = "CHECK-NEXT"


def _numbers(each: Observed) -> tuple[float, float]:
    decode = each.type.format.decode
    return float(decode(each.expected)), float(decode(each.actual))


def _distance(each: Observed) -> float:
    """Between the two values, beside one of ordinary size."""
    if each.type.text not in _PRINTED_FLOATS:
        return math.inf
    right, wrong = _numbers(each)
    return abs(right - wrong) / max(abs(right), 1) if math.isfinite(right - wrong) else math.inf


def _print_if_near(body: Body, value: str, each: Observed, bound: float) -> None:
    if each.type.text != "f64":
        value = body.new(f"arith.extf {value} : {each.type} to f64")
    right = _numbers(each)[0]
    low, high = (body.new(f"arith.constant {x:.17e} : f64") for x in (right - bound, right + bound))
    above = body.new(f"arith.cmpf oge, {value}, {low} : f64")
    below = body.new(f"arith.cmpf ole, {value}, {high} : f64")
    is_near = body.new(f"arith.andi {above}, {below} : i1")
    body.lines += [f"vector.print {value} : f64", f"vector.print {is_near} : i1"]


def _is_decimal(each: Observed) -> bool:
    """A float is printed with six digits, so where those agree it takes its bits to tell."""
    if not isinstance(each.type, FloatType):
        return bool(each.type.width <= 64)
    is_told = each.type.text in _PRINTED_FLOATS
    return is_told and (not each.differs or _six_digits(each, 0) != _six_digits(each, 1))


def _six_digits(each: Observed, side: int) -> str:
    bits = (each.expected, each.actual)[side]
    return "{{-?}}nan" if is_nan(bits, each.type) else f"{float(each.type.format.decode(bits)):g}"


def _print(body: Body, value: str, each: Observed) -> None:
    type = each.type
    if not _is_decimal(each):
        body.lines += [f"vector.print {word} : i64" for word in [*body.words(value, type)]]
        return
    wide = _PRINTED_FLOATS.get(type.text, "i64" if type is INDEX else type.text)
    if wide != type.text:
        cast = "index_cast" if type is INDEX else "extf"
        value = body.new(f"arith.{cast} {value} : {type} to {wide}")
    body.lines.append(f"vector.print {value} : {wide}")


def _spelt(bits: int, type: Any) -> str:
    if isinstance(type, FloatType):
        return float_text(type, bits)
    return str(bits if type is I1 else signed(bits, type.width))


def _printed_lines(each: Observed) -> list[str]:
    if not _is_decimal(each):
        lows = range(0, each.type.width, 64)
        return [str(signed(each.expected >> low & (1 << 64) - 1, 64)) for low in lows]
    is_float = isinstance(each.type, FloatType)
    return [_six_digits(each, 0) if is_float else _spelt(each.expected, each.type)]
