"""The symbols of both sides, and which ops may be shared in spite of what they name."""

from foldcheck.ir import Operation, Program, SymbolAttr
from foldcheck.ir.symbols import paths_in
from foldcheck.oracles.kernel.audit import outside_the_body
from foldcheck.oracles.kernel.memo import Memo, Twins, memo, names_in
from foldcheck.oracles.local.regions import built_in_instance
from foldcheck.semantics.scenario import Options


class Symbols:
    def __init__(self, before: Program, after: Program, options: Options) -> None:
        self.tables = [{**side.symbols, side.name: side.function} for side in (before, after)]
        self.options, self.memo = options, memo.get() or Memo()
        self.inlined: set[str] = set()
        """The functions that have no proof of their own, so that no call of them is shared."""
        self._is_same: dict[str, bool] = {}

    def functions(self, name: str) -> Twins | None:
        """Those of this name, if only their bodies differ, and what those bodies name."""
        old, new = (table.get(name) for table in self.tables)
        if not old or not new or any(op.name != "func.func" for op in (old, new)):
            return None
        has_bodies = all(len(op.regions) == 1 and op.regions[0] for op in (old, new))
        is_plain = has_bodies and all(map(self._is_unchanged, names_in([old, new])))
        return (old, new) if is_plain and not any(outside_the_body(old, new)) else None

    def callee(self, op: Operation) -> str | None:
        """The function on whose proof it rests that this call is shared, if it is such a call."""
        named = op.attributes.get("callee") if op.name == "func.call" and not op.regions else None
        if type(named) is not SymbolAttr or named.name in self.inlined or len(paths_in(op)) > 1:
            return None
        is_plain = self.functions(named.name) and built_in_instance(op, self.options)
        return named.name if is_plain else None

    def may_share(self, op: Operation, whole: bool) -> bool:
        """As far as the symbols go that it names, or that the `whole` of it does."""
        names = names_in([op, *op.walk()] if whole and op.regions else [op])
        return not names or self.callee(op) is not None or all(map(self._is_unchanged, names))

    def _is_unchanged(self, name: str) -> bool:
        """Whether it is the same on both sides, and so is all that it reaches."""
        if name not in self._is_same:
            found, seen = [name], {name}
            for each in found:
                old, new = (table.get(each) for table in self.tables)
                if self._is_same.get(each) or old is new is None:
                    continue
                if each in self._is_same or not (old and new and self.memo.is_same(old, new)):
                    return self._is_same.setdefault(name, False)
                found += [used for used in self.memo.names(old) if used not in seen]
                seen.update(self.memo.names(old))
            self._is_same |= dict.fromkeys(found, True)
        return self._is_same[name]

    def program(self, function: Operation, side: int) -> Program:
        """A new function, with the symbols of one side that it reaches."""
        table, symbols = self.tables[side], dict[str, Operation]()
        names = sorted(names_in([function, *function.walk()]))
        for name in names:
            if name in table and name not in symbols:
                names += self.memo.names(symbols.setdefault(name, table[name]))
        return Program(function, symbols)

    def may_misalign(self) -> bool:
        """Whether some op may make a memref that no caller could pass."""
        return any(any(map(self.memo.misaligns, table.values())) for table in self.tables)
