"""One assignment of the unknowns."""

from collections.abc import Callable

from foldcheck.ir import FloatType
from foldcheck.terms.shaped import position, same
from foldcheck.terms.term import CONSTANT, UNKNOWN, Symbol, Term, constant, ordered, rewrite


class Witness:
    """For each unknown, a table from its operands to its value.

    What the tables leave out is `data` for an input's bits, and 0 for anything else. The default
    of 1 keeps the lanes that nobody looked at from being zero divisors.
    """

    def __init__(self, data: int = 1) -> None:
        self.tables: dict[Symbol, dict[tuple[int, ...], int]] = {}
        self.data = data
        self._values: dict[Term, int] = {}

    def default(self, symbol: Symbol) -> int:
        if symbol.role == "data" and isinstance(symbol.type, FloatType):
            return symbol.type.format.encode(float(self.data))
        if symbol.role == "block":
            return 1 << (symbol.width - 1)
        return self.data if symbol.role in ("data", "extent") else 0

    def value(self, root: Term) -> int:
        values = self._values
        if root not in values:
            for term in ordered([root]):
                if term not in values:
                    args = [values[arg] for arg in term.args]
                    if term.op is UNKNOWN:
                        table = self.tables.get(term.value, {})
                        values[term] = table.get(tuple(args), self.default(term.value))
                    else:
                        values[term] = int(term.op.compute(term, *args))
        return values[root]

    def overlaid(self, other: "Witness", is_taken: Callable[[Symbol], bool]) -> "Witness":
        """This assignment, with the tables of `other` for some unknowns."""
        both = Witness(self.data)
        both.tables = {key: table for key, table in self.tables.items() if not is_taken(key)}
        both.tables |= {key: table for key, table in other.tables.items() if is_taken(key)}
        return both

    def uses(self, role: str, above: int = 0) -> bool:
        """Whether an unknown of this role has a value above `above`."""
        tables = [table for symbol, table in self.tables.items() if symbol.role == role]
        return any(value > above for table in tables for value in table.values())

    def fix(self, root: Term, is_fixed: Callable[[Symbol], bool]) -> Term:
        """`root`, with these unknowns replaced by their tables."""

        def replace(term: Term) -> Term:
            if not is_fixed(term.value):
                return term
            table, default = self.tables.get(term.value, {}), self.default(term.value)
            if all(arg.op is CONSTANT for arg in term.args):
                return constant(table.get(tuple(a.value for a in term.args), default), term.width)
            chain = constant(default, term.width)
            for key, value in table.items():
                at = position([arg.lift(n) for arg, n in zip(term.args, key, strict=True)])
                chain = same(term.args, at).select(constant(value, term.width), chain)
            return chain

        return rewrite(root, replace)
