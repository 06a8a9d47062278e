"""Affine expressions, maps and sets, as written: nothing here simplifies them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from foldcheck.errors import LimitError, ReadError
from foldcheck.ir.attributes import Attribute
from foldcheck.ir.syntax import IDENTIFIER, excerpt, split_list
from foldcheck.limits import MAX_NESTING


class AffineVariable(NamedTuple):
    """Dimension (`kind` is `d`) or symbol (`s`) number `position`."""

    kind: str
    position: int

    def __str__(self) -> str:
        return f"{self.kind}{self.position}"


class AffineBinary(NamedTuple):
    """`kind` is `+`, `*`, `mod`, `floordiv` or `ceildiv`. As in MLIR, `a - b` is `a + b * -1`."""

    kind: str
    lhs: "AffineExpr"
    rhs: "AffineExpr"

    def __str__(self) -> str:
        lhs, rhs = (f"({e})" if isinstance(e, AffineBinary) else e for e in (self.lhs, self.rhs))
        return f"{lhs} {self.kind} {rhs}"


AffineExpr = int | AffineVariable | AffineBinary


def _variables(dimensions: int, symbols: int) -> str:
    text = f"({', '.join(f'd{n}' for n in range(dimensions))})"
    return f"{text}[{', '.join(f's{n}' for n in range(symbols))}]" if symbols else text


@dataclass(frozen=True, slots=True)
class AffineMap(Attribute):
    dimensions: int
    symbols: int
    results: tuple[AffineExpr, ...]

    def __str__(self) -> str:
        results = ", ".join(map(str, self.results))
        return f"affine_map<{_variables(self.dimensions, self.symbols)} -> ({results})>"


@dataclass(frozen=True, slots=True)
class AffineSet(Attribute):
    """Each constraint is an expression, and whether it is `== 0` rather than `>= 0`."""

    dimensions: int
    symbols: int
    constraints: tuple[tuple[AffineExpr, bool], ...]

    def __str__(self) -> str:
        rows = ", ".join(f"{e} {'==' if equal else '>='} 0" for e, equal in self.constraints)
        return f"affine_set<{_variables(self.dimensions, self.symbols)} : ({rows})>"


_AFFINE = re.compile(
    r"affine_(map|set)\s*<\s*\(([^)]*)\)\s*(?:\[([^\]]*)\]\s*)?(?:->|:)\s*\((.*)\)\s*>", re.DOTALL
)
_TOKEN = re.compile(rf"[0-9]{{1,19}}|{IDENTIFIER}|\S")
_CONSTRAINT = re.compile(r"([^<>=]*)([<>=])=([^<>=]*)")
_MAX_TOKENS = 6 * MAX_NESTING


def parse_affine(text: str) -> AffineMap | AffineSet:
    match = _AFFINE.fullmatch(text)
    if not match:
        raise ReadError(f"expected an affine map or set, found {excerpt(text)}")
    dimensions, symbols = split_list(match[2]), split_list(match[3] or "")
    names = {name: AffineVariable("d", n) for n, name in enumerate(dimensions)}
    names |= {name: AffineVariable("s", n) for n, name in enumerate(symbols)}
    rows = split_list(match[4])
    if match[1] == "map":
        results = tuple(_ExpressionReader(row, names).read() for row in rows)
        return AffineMap(len(dimensions), len(symbols), results)
    return AffineSet(len(dimensions), len(symbols), tuple(_constraint(row, names) for row in rows))


def _constraint(text: str, names: dict[str, AffineVariable]) -> tuple[AffineExpr, bool]:
    match = _CONSTRAINT.fullmatch(text)
    if not match:
        raise ReadError(f"expected an affine constraint, found {excerpt(text)}")
    lhs, rhs = (_ExpressionReader(match[side], names).read() for side in (1, 3))
    if match[2] == "<":
        lhs, rhs = rhs, lhs
    return lhs if rhs == 0 else AffineBinary("+", lhs, _negated(rhs)), match[2] == "="


def _negated(expression: AffineExpr) -> AffineExpr:
    return -expression if isinstance(expression, int) else AffineBinary("*", expression, -1)


class _ExpressionReader:
    def __init__(self, text: str, names: dict[str, AffineVariable]) -> None:
        self.text = text
        self.names = names
        self.tokens = ["", *reversed(_TOKEN.findall(text))]
        if len(self.tokens) > _MAX_TOKENS:
            raise LimitError(f"an affine expression has more than {_MAX_TOKENS} tokens")

    def read(self, closer: str = "") -> AffineExpr:
        total = self._product()
        while self.tokens[-1] in ("+", "-"):
            subtracts = self.tokens.pop() == "-"
            term = self._product()
            total = AffineBinary("+", total, _negated(term) if subtracts else term)
        if self.tokens.pop() != closer:
            raise ReadError(f"cannot read the affine expression {excerpt(self.text)}")
        return total

    def _product(self) -> AffineExpr:
        product = self._atom()
        while self.tokens[-1] in ("*", "mod", "floordiv", "ceildiv"):
            product = AffineBinary(self.tokens.pop(), product, self._atom())
        return product

    def _atom(self) -> AffineExpr:
        token = self.tokens.pop()
        if token == "(":
            return self.read(")")
        if token == "-":
            return _negated(self._atom())
        if token.isascii() and token.isdigit():
            return int(token)
        if not token or token not in self.names:
            raise ReadError(f"cannot read the affine expression {excerpt(self.text)}")
        return self.names[token]
