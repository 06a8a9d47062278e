"""Units: the parts of a file that share no symbol, and so can stand in any order."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from foldcheck.ir import Operation, Program, programs_in, symbol_name
from foldcheck.ir.modules import members_of
from foldcheck.ir.program import is_function
from foldcheck.ir.symbols import SymbolPath, is_declaration, is_public, paths_in, references

_Place = tuple[int, str, str | None]
"""The depth, op and name of a module: what both files know it by."""


class Unit:
    """Ops that stand in `modules`. Paths start at these ops; `prefix` names what is around them."""

    def __init__(
        self, operations: list[Operation], modules: Sequence[Operation] = (), section: int = 0
    ) -> None:
        self.operations, self.modules, self.section = operations, modules, section
        self.prefix = tuple(filter(None, map(symbol_name, modules)))
        self.symbols: dict[SymbolPath, Operation] = {}
        self.loose: list[tuple[SymbolPath, Operation]] = []
        """The ops that are compared whole, each with the path of its module."""
        self._enter(operations, ())

    def _enter(self, operations: Sequence[Operation], scope: SymbolPath) -> None:
        for op in operations:
            name = symbol_name(op)
            if name is None or op.dialect == "transform":
                self.loose.append((scope, op))
                name = op.name
                if not is_module(op):
                    continue
            elif op.name != "func.func" and is_module(op) and not _is_one_block(op):
                self.loose.append((scope, op))
            # Only a symbol table refuses a name that repeats.
            while (*scope, name) in self.symbols:
                name += "'"
            self.symbols[*scope, name] = op
            if op.name != "func.func" and is_module(op):
                self._enter(members_of(op), (*scope, name))

    @cached_property
    def programs(self) -> dict[SymbolPath, Program]:
        paths = {op: path for path, op in self.symbols.items()}
        found = programs_in(self.operations, self.modules)
        return {paths[program.function]: program for program in found}

    def is_visible(self, path: SymbolPath) -> bool:
        """Whether code outside the file can name it."""
        return not path or (is_public(self.symbols[path]) and self.is_visible(path[:-1]))

    @cached_property
    def exported(self) -> frozenset[SymbolPath]:
        """The visible definitions."""
        defined = (path for path, op in self.symbols.items() if not is_declaration(op))
        return frozenset(filter(self.is_visible, defined))


def is_module(op: Operation) -> bool:
    """Whether it is a module of any dialect, or another op around functions."""
    if op.name == "builtin.module":
        return True
    return not is_function(op) and any(is_function(x) or is_module(x) for x in members_of(op))


def is_table(module: Operation) -> bool:
    """Whether its symbols surely hide those around it. Another op may be a mere wrapper."""
    is_named = symbol_name(module) is not None
    return module.name == "builtin.module" or (is_named and [*map(len, module.regions)] == [1])


def _is_one_block(module: Operation) -> bool:
    """Only then does it not matter where in it a member stands."""
    arguments = [block.arguments for region in module.regions for block in region]
    return len(module.regions) == 1 and arguments in ([], [[]]) and not module.operands


def units_of(files: Sequence[Sequence[Sequence[Operation]]]) -> list[list[Unit]]:
    """For each file, given the ops of its sections. All are cut in the same places."""
    sections = [section for sections in files for section in sections]
    tops = [op for section in sections for op in section]
    named = {name for module in _modules(tops) if (name := symbol_name(module))}
    ops = (op for top in tops for op in (top, *top.walk())) if named else ()
    used = named.intersection(name for path in paths_in(*ops) for name in path)
    tied = {place for section in sections for place in _tied(section, 0, set(), used)}
    return [
        [Unit(*part, n) for n, section in enumerate(sections) for part in _cut(section, (), tied)]
        for sections in files
    ]


def _modules(operations: Sequence[Operation]) -> list[Operation]:
    return [x for op in _modules_among(operations) for x in (op, *_modules(members_of(op)))]


def _modules_among(operations: Sequence[Operation]) -> list[Operation]:
    return [op for op in operations if op.name != "func.func" and is_module(op)]


def _place(module: Operation, depth: int) -> _Place:
    return depth, module.name, symbol_name(module)


def _tied(
    operations: Sequence[Operation], depth: int, outer: set[str | None], used: Collection[str]
) -> Iterator[_Place]:
    """The modules that depend on what is around them, or that something depends on."""
    if not (modules := _modules_among(operations)):
        return
    unnamed = [op for op in operations if not is_table(op)]
    outer = (outer | set(map(symbol_name, operations))) - {None}
    for module in modules:
        if (
            symbol_name(module) in used
            or module.results
            or not _is_one_block(module)
            or (module in unnamed and len(unnamed) > 1)
            or (outer and not outer.isdisjoint(_free_names(module)))
        ):
            yield _place(module, depth)
        yield from _tied(members_of(module), depth + 1, outer, used)


def _free_names(op: Operation) -> set[str]:
    """The names in it that may stand for a symbol outside it."""
    members = members_of(op)
    inner = {name for member in members for name in _free_names(member)}
    hidden = map(symbol_name, members) if inner and is_table(op) and is_module(op) else ()
    return inner.difference(hidden).union(references(op))


def _cut(
    operations: Sequence[Operation], modules: tuple[Operation, ...], tied: Collection[_Place]
) -> Iterator[tuple[list[Operation], tuple[Operation, ...]]]:
    """A module is a unit of its own if it is public and not tied."""
    apart = [
        op
        for op in _modules_among(operations)
        if is_public(op) and _place(op, len(modules)) not in tied
    ]
    kept = [op for op in operations if op not in apart]
    if kept or (modules and not apart):
        yield kept, modules
    for module in apart:
        yield from _cut(members_of(module), (*modules, module), tied)
