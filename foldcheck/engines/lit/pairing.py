"""Pairs what a file holds with what became of it, by symbol path."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from foldcheck.engines.lit.functions import OUTSIDE, wrapped
from foldcheck.engines.lit.renaming import Linked, aligned, is_stateless, private_paths
from foldcheck.engines.lit.skeletons import Sections, have_moved
from foldcheck.engines.lit.units import Unit, is_module, units_of
from foldcheck.engines.text_engine import lost
from foldcheck.ir import Block, DenseAttr, Operation, Program, make_function, same_structure
from foldcheck.ir.modules import members_of, note_modules, stated_by
from foldcheck.ir.program import is_function
from foldcheck.ir.symbols import SymbolPath, is_declaration, is_public
from foldcheck.protocol.engine import Failure, FailureKind
from foldcheck.verdicts import Verdict

Judge = Callable[[Program, Program], Verdict]

GONE = "a private function is gone, and is judged as part of its callers"
_UNMATCHED = "the private symbols of the two sides could not be matched"
_OUTSIDE_CHANGED = "something outside the functions has changed, and was not judged"
_PLAIN_SYMBOLS = ("func.func", "memref.global")
_DEFINED_ONCE = "a symbol is defined on one side and only declared on the other"


class Callers(NamedTuple):
    """The public functions that reach a private one, each with its twin."""

    pairs: tuple[tuple[Program, Program | Failure], ...]
    pass_any_arguments: bool


class Twins(NamedTuple):
    """`origin` is the op in the first file. For one that is no function, `before` stands in.

    A private function may have been fitted to its `callers`.
    One that `is_unused` is gone, and was either never called or a copy of another.
    """

    path: SymbolPath
    origin: Operation | None
    before: Program | None
    after: Program | Failure
    callers: Callers | None = None
    is_unused: bool = False

    @property
    def is_function(self) -> bool:
        return self.origin is not None and is_function(self.origin)


class Pairing(NamedTuple):
    """`added` are the public definitions that only the second file has."""

    twins: list[Twins]
    added: list[SymbolPath]


def paired(before: Sections, after: Sections, judge: Judge) -> Pairing:
    """`judge` is asked only where names leave the pairing open."""
    olds, news = units_of([before, after])

    @cache
    def twins_of(old: Unit, new: Unit) -> list[Twins]:
        return list(_twins(old, new, judge))

    def agree(old: Unit, new: Unit) -> bool:
        return all(
            row.before and isinstance(row.after, Program) and _passes(judge(row.before, row.after))
            for row in twins_of(old, new)
            if not (row.callers or row.is_unused)
        )

    partners = _partners(olds, news, agree, in_step=len(before) == len(after))
    claimed = {new: old.symbols for old, new in partners.items()}
    spare: dict[SymbolPath, list[Program | Operation]] = defaultdict(list)
    for new in news:
        for path in sorted(new.exported.difference(claimed.get(new, ()))):
            spare[new.prefix + path].append(new.programs.get(path) or new.symbols[path])
    repeated = _repeated(olds) | _repeated(news) if spare else set()
    rows = [
        _found_elsewhere(row, spare[row.path].pop(), repeated)
        if isinstance(row.after, Failure) and row.after.verdict.is_finding and spare.get(row.path)
        else row
        for old in olds
        for row in twins_of(old, partners.get(old) or Unit([], old.modules))
    ]
    gone = [old for old in olds if old not in partners]
    come = [new for new in news if new not in claimed]
    is_told = any(isinstance(row.after, Failure) and not row.is_function for row in rows)
    if (
        any(new.loose for new in come)
        or _lacks_modules(news, gone)
        or _lacks_modules(olds, come)
        or (have_moved(before, after) and not is_told)
    ):
        rows.append(Twins((OUTSIDE,), None, None, _unsupported(_OUTSIDE_CHANGED)))
    return Pairing(rows, [path for path, left in spare.items() if left])


def _repeated(units: list[Unit]) -> set[str]:
    counts = Counter(path[-1] for unit in units for path in unit.symbols)
    return {name for name, count in counts.items() if count > 1}


def _lacks_modules(units: list[Unit], lone: list[Unit]) -> bool:
    """Whether one with no partner stands in a wrapper, or under attributes that these lack."""
    known = {
        (unit.prefix[: len(each.prefix)], stated_by(unit.modules[: len(each.modules)]))
        for each in lone
        for unit in units
    }
    return any(
        each.modules[-1].name != "builtin.module" or (each.prefix, stated) not in known
        for each in lone
        if (stated := stated_by(each.modules))
    )


def _passes(verdict: Verdict) -> bool:
    return verdict in (Verdict.UNCHANGED, Verdict.PROVED, Verdict.TESTED)


def _partners(
    olds: list[Unit], news: list[Unit], agree: Callable[[Unit, Unit], bool], *, in_step: bool
) -> dict[Unit, Unit]:
    """Units that export the same names are paired in order, unless another order agrees.

    In files that are `in_step`, that order must explain all units but one. Unrelated tests may
    agree by chance, so otherwise each section stands for the one of its number.
    """
    groups: dict[object, tuple[list[Unit], list[Unit]]] = defaultdict(lambda: ([], []))
    for side, units in enumerate((olds, news)):
        for unit in units:
            groups[unit.prefix, unit.exported or frozenset(unit.symbols)][side].append(unit)
    owners: dict[Unit, Unit] = {}
    agree = cache(agree)

    def place(old: Unit, candidates: list[Unit], seen: set[Unit]) -> bool:
        """Finds an augmenting path, as in any bipartite matching."""
        for new in sorted(candidates, key=owners.__contains__):
            if new not in seen and agree(old, new):
                seen.add(new)
                if new not in owners or place(owners[new], candidates, seen):
                    owners[new] = old
                    return True
        return False

    def match(firsts: list[Unit], seconds: list[Unit], most_left: float = math.inf) -> bool:
        """Pairs none, if more than `most_left` units agree with no other."""
        in_order = list(zip(firsts, seconds, strict=False))
        is_only = len(firsts) == len(seconds) == 1
        owners.update({new: old for old, new in in_order if is_only or agree(old, new)})
        left = []
        for old in [old for old in firsts if old not in map(owners.get, seconds)]:
            left += [] if place(old, seconds, set()) else [old]
            if len(left) > most_left:
                for new in seconds:
                    owners.pop(new, None)
                return False
        owners.update(zip([new for new in seconds if new not in owners], left, strict=False))
        return True

    for group in groups.values():
        if not match(*group, most_left=1 if in_step else math.inf):
            for part in _by_section(*group):
                match(*part)
    partners = {old: new for new, old in owners.items()}
    rest = [
        (Counter(map(old.exported.__contains__, old.symbols.keys() & new.symbols)), old, new)
        for old in olds
        if old not in partners
        for new in news
        if new not in owners and new.prefix == old.prefix
    ]
    rest.sort(key=lambda row: (-row[0][True], -row[0][False], row[1].section != row[2].section))
    for _, old, new in rest:
        if old not in partners and new not in owners:
            partners[old], owners[new] = new, old
    return partners


def _by_section(olds: list[Unit], news: list[Unit]) -> Iterable[tuple[list[Unit], list[Unit]]]:
    """Sections are separate tests. Only what one of them lacks is sought in the others."""
    shared = {unit.section for unit in olds} & {unit.section for unit in news}
    parts: dict[int | None, tuple[list[Unit], list[Unit]]] = defaultdict(lambda: ([], []))
    for side, units in enumerate((olds, news)):
        for unit in units:
            parts[unit.section if unit.section in shared else None][side].append(unit)
    return parts.values()


def _found_elsewhere(row: Twins, twin: Program | Operation, repeated: Collection[str]) -> Twins:
    """The two files are split in different places. That matters to state that no name pins down."""
    if isinstance(twin, Program) and row.before and row.is_function:
        symbols = [*row.before.symbols.items(), *twin.symbols.items()]
        if all(is_stateless(op) or (is_public(op) and x not in repeated) for x, op in symbols):
            return row._replace(after=twin)
    return row._replace(after=_unsupported("it has moved to another module of the same name"))


def _unsupported(blocker: str, detail: str = "") -> Failure:
    return Failure(
        Verdict.UNSUPPORTED, f"{blocker}: {detail}" if detail else blocker, blocker=blocker
    )


def spelt(path: SymbolPath) -> str:
    """As a reference spells it, but for the first `@`."""
    return "::@".join(path)


def _twins(given: Unit, changed: Unit, judge: Judge) -> Iterator[Twins]:
    old, new = (Linked(unit.operations, unit.modules) for unit in (given, changed))
    first = old
    doubts: dict[SymbolPath, Failure] = {}
    if private_paths(old, new):
        old, new, doubtful = aligned(old, new, lambda *pair: judge(*pair) is Verdict.WRONG)
        for path in sorted(doubtful | _named_and_unmatched(old, new)):
            doubts[path] = _unsupported(_UNMATCHED, f"@{spelt(path)}")
    for path, op in old.symbols.items():
        twin = new.symbols.get(path)
        if twin and is_declaration(op) != is_declaration(twin):
            doubts[path] = _unsupported(_DEFINED_ONCE, f"@{spelt(path)}")
        elif twin and path not in old.programs and is_module(op):
            _order_like(op, twin)
    has_more = any(unit.symbols.keys() != unit.exported & {*unit.programs} for unit in (old, new))
    pinned = _pinned(old, new) if has_more else set()
    doubts = {**_unclear(old, new, pinned), **doubts} if pinned else doubts

    def outcome(path: SymbolPath) -> Program | Failure:
        if path in old.exported and path not in new.exported:
            return lost(old.symbols[path], new.symbols.get(path))
        if path not in new.programs and path in pinned:
            return _unsupported(_OUTSIDE_CHANGED, f"@{spelt(path)} is gone")
        if path not in new.programs:
            return _unsupported(GONE)._replace(kind=FailureKind.MISMATCH)
        used = [*old.reach(path), *new.reach(path)] if doubts else ()
        return next((doubts[each] for each in used if each in doubts), new.programs[path])

    outcomes = {path: outcome(path) for path in old.programs}
    # A merge moves calls, so callers are sought in the unit as it was.
    now = dict(zip(first.symbols, old.symbols, strict=True))
    callers = _callers(first, {x for x in now if now[x] in pinned}) if has_more else {}
    needed = set(old.reach((), *old.exported, *pinned)) if has_more else set()
    exposed = _exposed(first) if callers else set()
    for was, origin in first.symbols.items():
        name, path = old.prefix + was, now[was]
        if path in outcomes:
            users = [now[each] for each in callers.get(was, ())]
            pairs = tuple([(old.programs[each], outcomes[each]) for each in users])
            calls = Callers(pairs, was in exposed) if pairs else None
            is_unused = not (path in new.symbols or path in needed or path in old.exported)
            yield Twins(name, origin, old.programs[path], outcomes[path], calls, is_unused)
        elif change := _change(path, old, new, is_pinned=path in pinned):
            yield Twins(name, origin, *change)
    # A function's own verdict covers the attributes of its modules.
    is_covered = any(path in new.programs and path in old.exported for path in outcomes)
    if (
        not pinned.issubset(old.symbols)
        or not (is_covered or stated_by(old.modules) == stated_by(new.modules))
        or not _has_same_loose_ops(old, new)
        or not all(x in old.symbols or _needs_a_user(x, new) for x in new.symbols)
    ):
        yield Twins((OUTSIDE,), None, None, _unsupported(_OUTSIDE_CHANGED))


def _pinned(old: Linked, new: Linked) -> set[SymbolPath]:
    """The symbols with a use that no function's verdict is sure to cover.

    Each must be on both sides. A function is then judged for all callers; the rest may not change.
    """
    unclear = old.unclear | new.unclear
    pinned: set[SymbolPath] = set()
    for unit in (old, new):
        found = [
            path
            for path in unit.symbols
            if path[-1] in unclear or any(path[: len(x)] == x for x in unit.named_whole)
        ]
        pinned.update(found)
        users = [*found, (), *(unit.live & old.symbols.keys() & new.symbols.keys())]
        for user in users:
            for _, path in () if user in unit.programs else unit.uses.get(user, ()):
                if path not in found:
                    found.append(path)
                    users.append(path)
        pinned.update(found)
    return pinned


def _unclear(old: Linked, new: Linked, pinned: set[SymbolPath]) -> dict[SymbolPath, Failure]:
    """Of the symbols that keep their names, those that a function's verdict may be wrong about."""
    unclear, wholes = old.unclear | new.unclear, old.named_whole | new.named_whole
    doubts = {}
    for path in pinned:
        op, twin = old.symbols.get(path), new.symbols.get(path)
        if path[-1] in unclear and not all(map(is_public, filter(None, (op, twin)))):
            before, after = (
                {user for user, uses in unit.uses.items() if any(x == path for _, x in uses)}
                for unit in (old, new)
            )
            if before != after:
                doubts[path] = _unsupported(_UNMATCHED, f"@{spelt(path)}")
        if op and twin and path not in old.programs and not is_module(op):
            hiding = [x for x in wholes if path[: len(x)] == x]
            hiding += [x for x in old.symbols if x[-1] == path[-1]] if path[-1] in unclear else []
            if hiding and not is_public(op) and not same_structure(op, twin):
                doubts |= {x: _unsupported(_OUTSIDE_CHANGED, f"@{spelt(x)}") for x in hiding}
    return doubts


def _named_and_unmatched(old: Linked, new: Linked) -> set[SymbolPath]:
    """Private symbols with no twin, of which the judge would know only the name."""
    private = set(private_paths(old, new))
    lone = [
        {
            path
            for user in unit.live
            for op, path in unit.uses.get(user, ())
            if path in private and path not in other.symbols
            if op.name not in ("func.call", "memref.get_global")
        }
        for unit, other in ((old, new), (new, old))
    ]
    # With one on each side, they may be each other's twins. One alone was plainly added or dropped.
    return lone[0] | lone[1] if all(lone) else set()


def _order_like(module: Operation, twin: Operation) -> None:
    """A module that a function refers to is compared whole, and its order says nothing."""
    places = {op.attributes.get("sym_name"): n for n, op in enumerate(members_of(module))}
    for block in twin.regions[0] if twin.regions else ():
        if all("sym_name" in op.attributes for op in block.operations):
            block.operations.sort(key=lambda op: places.get(op.attributes["sym_name"], len(places)))


def _callers(unit: Linked, pinned: set[SymbolPath]) -> dict[SymbolPath, list[SymbolPath]]:
    """For each function that a pass may have made right only for the calls that it gets.

    Those are the private ones that a public one reaches by calls alone, and their private callers.
    """
    uses = [use for each in unit.uses.values() for use in each]
    # Unknown code may call a function that is named other than in a call.
    passed_on = {path for op, path in uses if "callee" not in op.attributes} | pinned
    hidden = {path for path in unit.programs if not is_public(unit.symbols[path])} - passed_on
    callers: dict[SymbolPath, list[SymbolPath]] = defaultdict(list)
    for root in filter(lambda path: path not in hidden, unit.programs):
        for path in filter(hidden.__contains__, unit.reach(root) if root in unit.live else ()):
            callers[path].append(root)
    dead = {
        path: [root for callee in unit.reach(path) for root in callers.get(callee, ())]
        for path in hidden.difference(callers)
    }
    return {**dead, **callers}


def _exposed(unit: Linked) -> set[SymbolPath]:
    """The functions that are always called on a public one's arguments, for results in use."""
    found = [path for path in unit.programs if path in unit.exported]
    seen = set(found)
    for caller in found:
        entry = unit.programs[caller].entry
        used = {value for op in entry.operations for value in op.operands}
        for op, callee in unit.uses.get(caller, ()):
            if (
                op.name == "func.call"
                and callee in unit.programs
                and callee not in seen
                and op in entry.operations
                and len(set(op.operands).intersection(entry.arguments)) == len(op.operands)
                and used.issuperset(op.results)
            ):
                found.append(callee)
                seen.add(callee)
    return seen


def _change(
    path: SymbolPath, old: Linked, new: Linked, is_pinned: bool
) -> tuple[Program | None, Program | Failure] | None:
    """What became of a symbol that is no function with a body, if that can matter."""
    op, twin = old.symbols[path], new.symbols.get(path)
    if path in old.exported and path not in new.exported and not is_module(op):
        return wrapped([op]), lost(op, twin)
    if twin is None:
        is_missed = is_pinned or (old.is_visible(path) and not is_function(op))
        is_missed |= not _needs_a_user(path, old)
        detail = f"@{spelt(path)} is gone"
        return (None, _unsupported(_OUTSIDE_CHANGED, detail)) if is_missed else None
    if is_module(op) and is_module(twin):
        # Its members have rows of their own.
        if stated_by([op]) == stated_by([twin]) and is_public(op) <= is_public(twin):
            return None
    elif same_structure(op, twin):
        return None
    is_covered = is_stateless(op) if path in old.live else _needs_a_user(path, old)
    if is_covered and not (is_public(op) or is_pinned):
        return None
    first, second = (each.attributes.get("initial_value") for each in (op, twin))
    is_plain = isinstance(first, DenseAttr) and isinstance(second, DenseAttr)
    is_alike = {**op.attributes, "initial_value": second} == twin.attributes
    if is_public(op) and is_plain and is_alike and first != second:
        before, after = (_initial_value(path, unit) for unit in (old, new))
        if before.type is after.type:
            return before, after
    return None, _unsupported(_OUTSIDE_CHANGED, f"@{spelt(path)}")


def _needs_a_user(path: SymbolPath, unit: Linked) -> bool:
    """Whether a symbol has one, or surely does nothing without. A section may give it effects."""
    op = unit.symbols[path]
    return path in unit.live or op.name in _PLAIN_SYMBOLS or is_function(op) or is_module(op)


def _initial_value(path: SymbolPath, unit: Unit) -> Program:
    """A function that returns what code outside the file finds in a global."""
    value = unit.symbols[path].attributes["initial_value"]
    assert isinstance(value, DenseAttr)
    constant = Operation("arith.constant", [], [value.type], {"value": value})
    body = Block((), [constant, Operation("func.return", constant.results)])
    function = make_function(path[-1], [body], constant.results)
    note_modules(
        [function], [*unit.modules, *(unit.symbols[path[:n]] for n in range(1, len(path)))]
    )
    return Program(function)


def _has_same_loose_ops(old: Unit, new: Unit) -> bool:
    first, second = (sorted(unit.loose, key=lambda each: each[0]) for unit in (old, new))
    if [scope for scope, _ in first] != [scope for scope, _ in second]:
        return False
    olds, news = ([op for _, op in loose] for loose in (first, second))
    return not olds or wrapped(olds).same_as(wrapped(news))
