"""Gives the private symbols of a changed unit the names that they had.

Any one-to-one renaming keeps what a unit does, so a proof after it is sound whichever is chosen. A
difference is another matter: it may only show that the choice was bad. A name is neither given nor
taken unless every use of it, on both sides, plainly stands for one symbol.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from functools import cache, cached_property, partial
from itertools import chain, islice, permutations, product
from math import factorial, prod
from typing import NamedTuple

from foldcheck.engines.lit.units import Unit, is_module, is_table
from foldcheck.ir import Operation, Program, StringAttr, print_operation, symbol_name
from foldcheck.ir.program import is_function
from foldcheck.ir.symbols import (
    INITIAL_VALUES,
    SymbolPath,
    is_declaration,
    is_public,
    paths_in,
    redirect,
)

Differs = Callable[[Program, Program], bool]
Names = dict[SymbolPath, str]

_MAX_MATCHINGS = 24
_UNTYPED = ("sym_name", "sym_visibility", *INITIAL_VALUES)
_OWN_VALUES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["emitc.global", "memref.global"], ("initial_value",)),
    **dict.fromkeys(["llvm.mlir.global", "ml_program.global"], ("value",)),
}


class _Reference(NamedTuple):
    """`op` has `names`. It is part of `top`, the symbol `owner`, in the module `scope`."""

    owner: SymbolPath
    scope: SymbolPath
    top: Operation
    op: Operation
    names: SymbolPath


def _inside(top: Operation) -> Iterable[Operation]:
    """A module's members are symbols of their own."""
    return () if is_module(top) else top.walk()


def _has_table(top: Operation) -> bool:
    return any(op.name == "builtin.module" or symbol_name(op) for op in _inside(top))


def _is_declared(op: Operation) -> bool:
    """An attribute that only has the name of a first value does not define it."""
    own = () if is_function(op) else _OWN_VALUES.get(op.name, INITIAL_VALUES)
    bare = copy(op)
    bare.attributes = {key: op.attributes[key] for key in own if key in op.attributes}
    return is_declaration(bare)


class Linked(Unit):
    """A unit, with what each of its symbols refers to."""

    def _resolved(self, scope: SymbolPath, names: SymbolPath) -> list[SymbolPath]:
        """The path of each name of a reference, from the innermost module that has the first."""
        while scope and (*scope, names[0]) not in self.symbols:
            scope = scope[:-1]
        return [scope + names[: n + 1] for n in range(len(names))]

    @cached_property
    def _references(self) -> list[_Reference]:
        owners = [(path, path[:-1], op) for path, op in self.symbols.items()]
        return [
            _Reference(owner, scope, top, op, names)
            for owner, scope, top in [*owners, *[((), scope, op) for scope, op in self.loose]]
            for op in (top, *_inside(top))
            for names in paths_in(op)
        ]

    @cached_property
    def uses(self) -> dict[SymbolPath, list[tuple[Operation, SymbolPath]]]:
        """The empty path stands for all that is in no symbol."""
        uses: dict[SymbolPath, list[tuple[Operation, SymbolPath]]] = defaultdict(list)
        for owner, scope, _, op, names in self._references:
            uses[owner] += [(op, p) for p in self._resolved(scope, names) if p in self.symbols]
        for module in self._all_modules:
            if stated := set(chain(*paths_in(module))):
                uses[()] += [(module, path) for path in self.symbols if path[-1] in stated]
        return uses

    @cached_property
    def _all_modules(self) -> list[Operation]:
        return [*self.modules, *filter(is_module, self.symbols.values())]

    @cached_property
    def unclear(self) -> set[str]:
        """The names of which some use may stand for another symbol than it seems to, or none."""
        found = {name for module in self._all_modules for name in chain(*paths_in(module))}
        defined = Counter(filter(None, map(symbol_name, self.symbols.values())))
        has_table = cache(_has_table)
        for _, scope, top, _, names in self._references:
            is_sure = not has_table(top) and (not scope or is_table(self.symbols[scope]))
            if not (is_sure and scope + names in self.symbols):
                # What an outer symbol uses may in turn be hidden by an inner one.
                found.update(names, [name for name, n in defined.items() if scope and n > 1])
        for path, op in self.symbols.items():
            if (name := symbol_name(op)) and name != path[-1]:
                found |= {name, path[-1]}
        return found

    @cached_property
    def named_whole(self) -> set[SymbolPath]:
        """The modules that are referred to for their own sake, and not on the way to a member."""
        paths = (self._resolved(each.scope, each.names)[-1] for each in self._references)
        return {path for path in paths if path in self.symbols and is_module(self.symbols[path])}

    def reach(self, *roots: SymbolPath) -> list[SymbolPath]:
        """These, and what they refer to, directly or not."""
        found, seen = list(roots), set(roots)
        for user in found:
            for _, path in self.uses.get(user, ()):
                if path not in seen:
                    seen.add(path)
                    found.append(path)
        return found

    @cached_property
    def fixed(self) -> set[SymbolPath]:
        """Those that code outside knows by name. A declaration names something there."""
        return {path for path, op in self.symbols.items() if is_public(op) or _is_declared(op)}

    @cached_property
    def roots(self) -> list[SymbolPath]:
        return [(), *[path for path, op in self.symbols.items() if is_public(op)]]

    @cached_property
    def live(self) -> set[SymbolPath]:
        return set(self.reach(*self.roots))

    def renamed(self, names: Mapping[SymbolPath, str], is_merge: bool = False) -> "Linked":
        """A copy. A merge only moves the references, where both symbols are there."""
        if all(name == path[-1] for path, name in names.items()):
            return self
        twin = Linked([op.clone() for op in self.operations], self.modules)

        for scope, op in dict.fromkeys((each.scope, each.op) for each in twin._references):
            redirect(op, partial(self._spelt, names, scope))
        for path, name in names.items():
            symbol = twin.symbols.get(path)
            if symbol and not (is_merge and (*path[:-1], name) in self.symbols):
                symbol.attributes = {**symbol.attributes, "sym_name": StringAttr(name)}
        return Linked(twin.operations, self.modules)

    def _spelt(
        self, names: Mapping[SymbolPath, str], scope: SymbolPath, reference: SymbolPath
    ) -> SymbolPath:
        return tuple([names.get(path, path[-1]) for path in self._resolved(scope, reference)])

    def shapes(self, private: Iterable[SymbolPath]) -> dict[SymbolPath, str]:
        """The text of each of these, with all their names left out."""
        names = {path: "" for path in private if path in self.symbols}
        if not any(is_module(self.symbols[path]) for path in names):
            return {path: print_operation(self._renamed_alone(path, names)) for path in names}
        ops = self.renamed(names).symbols.values()
        return {
            p: print_operation(op) for p, op in zip(self.symbols, ops, strict=True) if p in names
        }

    def _renamed_alone(self, path: SymbolPath, names: Mapping[SymbolPath, str]) -> Operation:
        """One symbol of `renamed`, without copying the rest. It may share its body."""
        if self.uses.get(path):
            symbol = self.symbols[path].clone()
            for op in (symbol, *symbol.walk()):
                redirect(op, partial(self._spelt, names, path[:-1]))
        else:
            symbol = copy(self.symbols[path])
        symbol.attributes = {**symbol.attributes, "sym_name": StringAttr(names[path])}
        return symbol


def private_paths(old: Linked, new: Linked) -> list[SymbolPath]:
    """Those that may be renamed."""
    fixed = old.fixed | new.fixed
    hidden = dict.fromkeys(path for path in (*old.symbols, *new.symbols) if path not in fixed)
    return [path for path in hidden if path[-1] not in old.unclear and path[-1] not in new.unclear]


def aligned(old: Linked, new: Linked, differs: Differs) -> tuple[Linked, Linked, set[SymbolPath]]:
    """The two with the same private names, and the symbols for which no matching was found."""
    given = new
    is_kept = _links(old) == _links(new) and old.live.issuperset(old.symbols)
    for depth in range(1, 0 if is_kept else max(map(len, private_paths(old, new))) + 1):
        private = private_paths(old, new)
        level = [path for path in private if len(path) == depth]
        if any(path in new.symbols for path in level):
            new = new.renamed(_completed(_likeliest(old, new, private, level), old, new, level))
    new, doubtful = _with_state_matched(old, new, differs, is_renamed=new is not given)
    while not is_kept and (merges := _merges(old, new)):
        old, new = old.renamed(merges, is_merge=True), new.renamed(merges, is_merge=True)
    return old, new, doubtful


def _links(unit: Linked) -> dict[SymbolPath, list[SymbolPath]]:
    return {user: [path for _, path in unit.uses.get(user, ())] for user in ((), *unit.symbols)}


def _kind(unit: Unit, path: SymbolPath) -> Hashable:
    op = unit.symbols[path]
    stated = frozenset(item for item in op.attributes.items() if item[0] not in _UNTYPED)
    return path[:-1], op.name, op.attributes.get("function_type") or stated


def _grouped(
    paths: Iterable[SymbolPath], key: Callable[[SymbolPath], Hashable]
) -> dict[Hashable, list[SymbolPath]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups


def _likeliest(
    old: Linked, new: Linked, private: list[SymbolPath], level: list[SymbolPath]
) -> Names:
    """Goes by equal text, then by standing in the same place among a user's, then by name."""
    wanted = set(level)
    votes: Counter[tuple[SymbolPath, SymbolPath]] = Counter()
    for root in filter(lambda root: root in new.uses, old.roots):
        firsts, seconds = (
            _grouped(filter(wanted.__contains__, unit.reach(root)), partial(_kind, unit))
            for unit in (old, new)
        )
        for kind, group in firsts.items():
            if len(group) == len(seconds[kind]):
                votes.update(zip(group, seconds[kind], strict=True))
    before, after = old.shapes(private), new.shapes(private)
    namesakes = [(path, path) for path in level if path in before and path in after]
    names: Names = {}
    taken: set[SymbolPath] = set()

    def take(pairs: Iterable[tuple[SymbolPath, SymbolPath]]) -> None:
        for first, second in pairs:
            if first not in taken and second not in names:
                names[second] = first[-1]
                taken.add(first)

    likely = sorted([*votes, *namesakes], key=lambda pair: (-votes[pair], pair[0] != pair[1]))
    take(pair for pair in likely if before[pair[0]] == after[pair[1]])
    left = _grouped(filter(after.__contains__, level), lambda path: (path[:-1], after[path]))
    # A symbol in use is no twin of one that merely has the same text and is not.
    take(
        (first, second)
        for first in level
        if first in before and first not in taken
        for second in left[first[:-1], before[first]]
        if (first in old.live) == (second in new.live)
    )
    take(likely)
    return names


def _completed(names: Names, old: Linked, new: Linked, paths: Iterable[SymbolPath]) -> Names:
    """A symbol with no twin gets a name that nothing else has."""
    taken = {*old.symbols, *new.symbols}
    for path in paths:
        if path in new.symbols and path in old.symbols and path not in names:
            fresh = path
            while fresh in taken or fresh[-1] in old.unclear | new.unclear:
                fresh = (*path[:-1], f"{fresh[-1]}_new")
            taken.add(fresh)
            names[path] = fresh[-1]
    return names


def is_stateless(op: Operation) -> bool:
    """Whether it is a function or a constant, so that a copy would serve as well."""
    return op.name == "func.func" or (op.name == "memref.global" and "constant" in op.attributes)


def _users_of(unit: Linked, roots: Iterable[SymbolPath]) -> dict[SymbolPath, list[SymbolPath]]:
    users: dict[SymbolPath, list[SymbolPath]] = defaultdict(list)
    for root in roots:
        for path in unit.reach(root):
            users[path].append(root)
    return users


def _with_state_matched(
    old: Linked, new: Linked, differs: Differs, is_renamed: bool
) -> tuple[Linked, set[SymbolPath]]:
    """Tries other matchings of the mutable globals, for one under which no function differs."""
    sides = {path: unit for unit in (new, old) for path in unit.symbols}
    state = [
        path
        for path in private_paths(old, new)
        if not any(
            test(sides[path].symbols[path]) for test in (is_stateless, is_function, is_module)
        )
        and (path in old.live or path in new.live)
    ]
    doubtful: set[SymbolPath] = set()
    first, second = (_users_of(unit, old.roots if state else ()) for unit in (old, new))

    def key(path: SymbolPath) -> Hashable:
        """A global that the same functions use on both sides can be mistaken only for another."""
        return _kind(sides[path], path), first[path] == second[path] and tuple(first[path])

    groups = [
        group
        for group in _grouped(state, key).values()
        if len(group) > 1 or not (group[0] in old.symbols and group[0] in new.symbols)
    ]
    open_paths = {path for group in groups for path in group}
    if not groups:
        return new, doubtful

    def differing(unit: Linked) -> list[set[SymbolPath]]:
        """For each function that differs, those of the globals that it uses."""
        return [
            used
            for path in old.roots
            if path in old.programs and path in unit.programs
            if (used := open_paths.intersection([*old.reach(path), *unit.reach(path)]))
            if differs(old.programs[path], unit.programs[path])
        ]

    is_exhaustive = prod(factorial(len(group)) for group in groups) <= _MAX_MATCHINGS
    orders = product(*[list(islice(permutations(group), _MAX_MATCHINGS)) for group in groups])
    best, faults = new, differing(new)
    for order in islice(orders, 1, _MAX_MATCHINGS):
        if not faults:
            break
        other = new.renamed({a: b[-1] for a, b in zip(chain(*groups), chain(*order), strict=True)})
        if len(found := differing(other)) < len(faults):
            best, faults = other, found
    # Where a global was split, merged or dropped, no renaming can show whether that is right.
    lone = {path for path in open_paths if (path in old.live) != (path in best.live)}
    for group in groups:
        is_open = (is_renamed and not is_exhaustive) or any(
            (path in old.symbols) != (path in best.symbols) for path in lone.intersection(group)
        )
        if is_open and any(not used.isdisjoint(group) for used in faults):
            doubtful.update(group)
    return best, doubtful


def _merges(old: Linked, new: Linked) -> Names:
    """Equal functions become one, where the two sides use them differently.

    Equal constants are left to the judge, since an op such as a copy can tell two from one.
    """
    units = (old, new)
    private = {
        path: None
        for path in private_paths(old, new)
        if any(path in unit.live for unit in units)
        and all(unit.symbols[path].name == "func.func" for unit in units if path in unit.symbols)
    }
    if private.keys().isdisjoint(new.symbols):
        return {}
    moved = {
        path
        for root in old.roots
        for path in set(old.reach(root)) ^ set(new.reach(root))
        if path in private
    }
    if not moved:
        return {}
    shapes = [unit.shapes(private) for unit in units]

    def is_copy(path: SymbolPath, other: SymbolPath) -> bool:
        def text(unit: Linked, shape: dict[SymbolPath, str], own: SymbolPath) -> object:
            return shape[own], [() if used == own else used for _, used in unit.uses.get(own, ())]

        sides = [
            text(unit, shape, path) == text(unit, shape, other)
            for unit, shape in zip(units, shapes, strict=True)
            if path in shape and other in shape
        ]
        return path != other and path[:-1] == other[:-1] and bool(sides) and all(sides)

    merges: Names = {}
    kept: dict[str, list[SymbolPath]] = defaultdict(list)
    targets: set[SymbolPath] = set()
    for path in sorted(private, key=moved.__contains__):
        texts = {shape[path] for shape in shapes if path in shape}
        alike = (other for text in sorted(texts) for other in kept[text]) if path in moved else ()
        twin = next((other for other in alike if is_copy(path, other)), None)
        if twin is None:
            for text in texts:
                kept[text].append(path)
        # A side that lacks the twin has this one renamed, and only one can take the name.
        elif twin not in targets or all(twin in shape for shape in shapes if path in shape):
            merges[path] = twin[-1]
            targets.add(twin)
    return merges
