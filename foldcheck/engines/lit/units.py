"""Units: the parts of a file that share no symbol, and so can stand in any order."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from foldcheck.ir import Operation, Program, programs_in, symbol_name
from foldcheck.ir.modules import members_of
from foldcheck.ir.program import is_function
from foldcheck.ir.symbols import SymbolPath, is_declaration, is_public, references


class Unit:
    """Ops that stand in `modules`. Paths start at these ops; `prefix` names what is around them."""

    def __init__(self, operations: list[Operation], modules: Sequence[Operation] = ()) -> None:
        self.operations, self.modules = operations, modules
        self.prefix = tuple(filter(None, map(symbol_name, modules)))
        self.symbols: dict[SymbolPath, Operation] = {}
        self.loose: list[tuple[SymbolPath, Operation]] = []
        """The ops that are no symbols, each with the path of its module."""
        self._enter(operations, ())

    def _enter(self, operations: Sequence[Operation], scope: SymbolPath) -> None:
        for op in operations:
            name = symbol_name(op)
            if name is None or op.dialect == "transform":
                self.loose.append((scope, op))
                name = op.name
                if not is_module(op):
                    continue
            # Only a symbol table refuses a name that repeats.
            while (*scope, name) in self.symbols:
                name += "'"
            self.symbols[*scope, name] = op
            if is_module(op):
                self._enter(members_of(op), (*scope, name))

    @cached_property
    def programs(self) -> dict[SymbolPath, Program]:
        paths = {op: path for path, op in self.symbols.items()}
        outer = {
            name: op
            for module in self.modules
            for op in members_of(module)
            if (name := symbol_name(op)) is not None
        }
        return {paths[p.function]: p for p in programs_in(self.operations, self.modules, outer)}

    @cached_property
    def exported(self) -> frozenset[SymbolPath]:
        """The definitions that code outside the file can name."""
        return frozenset(
            path
            for path, op in self.symbols.items()
            if not is_declaration(op)
            and all(is_public(self.symbols[path[: n + 1]]) for n in range(len(path)))
        )


def is_module(op: Operation) -> bool:
    """Whether it is a module of any dialect, or another op around functions."""
    if op.name == "builtin.module":
        return True
    return not is_function(op) and any(is_function(x) or is_module(x) for x in members_of(op))


def units_of(files: Sequence[Sequence[Sequence[Operation]]]) -> list[list[Unit]]:
    """For each file, given the ops of its sections. All are cut in the same places."""
    tops = [op for sections in files for section in sections for op in section]
    named = {name for module in _modules(tops) if (name := symbol_name(module))}
    ops = (op for top in tops for op in (top, *top.walk())) if named else ()
    used = named.intersection(name for op in ops for name in references(op))
    return [
        [unit for section in sections for unit in _cut(section, (), used)] for sections in files
    ]


def _modules(operations: Sequence[Operation]) -> Iterator[Operation]:
    for module in filter(is_module, operations):
        yield module
        yield from _modules(members_of(module))


def _cut(
    operations: Sequence[Operation], modules: tuple[Operation, ...], used: Collection[str]
) -> Iterator[Unit]:
    """A module is a unit of its own if it is public and nothing refers to it."""
    apart = [
        op
        for op in filter(is_module, operations)
        if is_public(op) and symbol_name(op) not in used and not (op.operands or op.results)
    ]
    kept = [op for op in operations if op not in apart]
    if kept or (modules and not apart):
        yield Unit(kept, modules)
    for module in apart:
        yield from _cut(members_of(module), (*modules, module), used)
