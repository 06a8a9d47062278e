"""One run of a tiny program, under the reference readings.

`world` answers for the caller and the callees, and is shared by both sides of a pair. `choices`
answers for the run's own choices and schedules.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from tests.brute_force.programs import CONSTANTS, GLOBAL, SIZES
from tests.brute_force.values import BOOLEAN, evaluate, unknown

MAX_LAZY_STEPS = 60


class Ending(Enum):
    STOPS = auto()  # By returning, by a failed assertion, or in a call that never returns.
    UNDEFINED = auto()
    RACES_WITH_CALLEE = auto()  # Undefined only if the callee does touch the memory.
    UNSPECIFIED = auto()  # The specification does not say what happens next.


class Event(NamedTuple):
    """The return is the last event of a run that gets so far."""

    label: tuple
    values: tuple = ()
    memory: dict | None = None  # What the other party can see: a `Buffer` for each name.


class Behaviour(NamedTuple):
    events: list
    ending: Ending


@dataclass
class Buffer:
    storage: str  # "heap", "stack", "global", or "foreign" if somebody else allocated it.
    cells: dict
    name: str = ""  # The same on both sides; empty until the buffer escapes.
    freed: bool = False
    freed_if: tuple = ()  # Questions for the world: whether the caller or a callee freed it.

    def is_live(self, world):
        return not self.freed and not any(world.ask(question) for question in self.freed_if)


class View(NamedTuple):
    buffer: Buffer
    offset: int
    size: int
    noalias: str = ""  # The `noalias` argument that it is based on.


class Access(NamedTuple):
    by: object
    buffer: Buffer
    cell: int
    writes: bool
    kind: str = "plain"  # Or "atomic", or "call".


class _End(Exception):
    pass


def _require(condition, otherwise=Ending.UNDEFINED):
    if not condition:
        raise _End(otherwise)


def _conflicts(earlier, access):
    return [
        other
        for other in earlier
        if other.buffer is access.buffer
        and other.cell == access.cell
        and other.by != access.by
        and (other.writes or access.writes)
    ]


@dataclass
class Run:
    """A `hostile` world also does what the specification neither promises nor rules out.

    Other threads then see and change memory at an atomic access, and a pure function tells poison
    from every value.
    """

    program: object
    world: object
    choices: object
    hostile: bool
    steps: int = 0
    events: list = field(default_factory=list)
    shared: dict = field(default_factory=dict)  # The buffers that others can reach, by name.
    iteration: int | None = None  # Of the parallel loop that is running.
    parallel_accesses: list = field(default_factory=list)
    noalias_accesses: list = field(default_factory=list)
    chosen: int = 0

    def behaviour(self):
        body = self.program.body
        self.has_noalias = any(kind == "noalias" for _, kind in self.program.attributes)
        self.constants = dict(CONSTANTS)
        if self.program.has_global:
            self.shared[GLOBAL] = Buffer("global", {}, GLOBAL)
            self.constants[GLOBAL] = self.view_of(GLOBAL, 0, 2)
        try:
            scope = self.constants | {name: self.argument(name) for name in body.arguments}
            for _ in self.block(body, scope, [scope[name] for name in body.arguments]):
                pass
            results = self.pass_on([scope[name] for name in body.yields])
            for buffer in self.shared.values():
                buffer.freed |= buffer.storage == "stack"
            self.events.append(Event(("return",), results, self.snapshot()))
        except _End as end:
            return Behaviour(self.events, end.args[0])
        return Behaviour(self.events, Ending.STOPS)

    def argument(self, name):
        if name[0] in SIZES:
            view = self.foreign_view(name, SIZES[name[0]])
            return view._replace(noalias=name * ((name, "noalias") in self.program.attributes))
        value = unknown(name[0], name)
        if (name, "noundef") in self.program.attributes:
            self.defined(value)
        return value

    def defined(self, term, otherwise=Ending.UNDEFINED):
        value = evaluate(term, self.world)
        _require(value is not None, otherwise)
        return value

    def choose(self, options):
        self.chosen += 1
        return self.choices.ask(self.chosen, options)

    # Memory

    def foreign_view(self, name, size):
        """A memref from outside: in a new buffer, or anywhere in one that others can reach."""
        places = [(name, 0)]
        for buffer in self.shared.values():
            margin = size * (buffer.storage == "foreign")  # Its true extent is unknown.
            offsets = range(min(buffer.cells) - margin, max(buffer.cells) + margin - size + 2)
            places += [(buffer.name, offset) for offset in offsets]
        home, offset = self.world.ask(("place", *places), places)
        if home == name:
            self.shared[name] = Buffer("foreign", {}, name, freed_if=(("freed", name),))
        return self.view_of(home, offset, size)

    def view_of(self, name, offset, size):
        buffer = self.shared[name]
        for cell in range(offset, offset + size):
            buffer.cells.setdefault(cell, unknown("v", "initial", name, cell))
        return View(buffer, offset, size)

    def read_only(self, buffer):
        return buffer.storage == "foreign" and ("unknown", ("read-only", buffer.name), BOOLEAN)

    def access(self, view, index, writes, kind="plain"):
        """The cell at `index`, once the access is known to be defined."""
        index, buffer = self.defined(index), view.buffer
        _require(0 <= index < view.size and buffer.is_live(self.world))
        _require(not (writes and evaluate(self.read_only(buffer), self.world)))
        cell = view.offset + index
        if self.has_noalias:
            access = Access(view.noalias, buffer, cell, writes)
            _require(not _conflicts(self.noalias_accesses, access))
            self.noalias_accesses.append(access)
        self.check_race(buffer, cell, writes, kind)
        return cell

    def check_race(self, buffer, cell, writes, kind):
        if self.iteration is None:
            return
        access = Access(self.iteration, buffer, cell, writes, kind)
        kinds = [{kind, other.kind} for other in _conflicts(self.parallel_accesses, access)]
        _require(not any("plain" in both and "call" not in both for both in kinds))
        _require({"plain", "call"} not in kinds, Ending.RACES_WITH_CALLEE)
        self.parallel_accesses.append(access)

    def dealloc(self, view):
        buffer = view.buffer
        _require(not self.has_noalias, Ending.UNSPECIFIED)
        _require(buffer.storage in ("heap", "foreign"))
        for cell in buffer.cells:
            self.access(View(buffer, cell, 1), 0, writes=True)
        buffer.freed = True

    # Events

    def pass_on(self, values):
        """Lets the memrefs among `values` escape. Buffers are named in the order that they do."""
        for buffer in (value.buffer for value in values if type(value) is View):
            if not buffer.name:
                buffer.name = f"escaped{len(self.shared)}"
                self.shared[buffer.name] = buffer
        return tuple([v.buffer.name, v.offset] if type(v) is View else v for v in values)

    def snapshot(self):
        return {
            name: Buffer(b.storage, dict(b.cells), name, b.freed, b.freed_if)
            for name, b in self.shared.items()
        }

    def overwrite(self):
        """Writing any value covers leaving a cell alone, as both sides showed the same there."""
        for name, buffer in self.shared.items():
            for cell, old in buffer.cells.items():
                new = unknown("v", "written", len(self.events), name, cell)
                buffer.cells[cell] = ("select", "", self.read_only(buffer), old, new)

    def call(self, op, operands):
        _require(not self.has_noalias, Ending.UNSPECIFIED)
        label = ("call", op.detail, op.result[:1], *(name[0] for name in op.operands))
        self.events.append(Event(label, self.pass_on(operands), self.snapshot()))
        number = len(self.events)
        for name, buffer in self.shared.items():
            frees = ("frees", number, name)
            if buffer.storage == "stack":
                _require(not self.world.ask(frees))
            elif buffer.storage != "global":
                buffer.freed_if += (frees,)
            if self.iteration is not None:
                # To free a buffer meets another iteration's access of it, as a write does.
                writes = not evaluate(self.read_only(buffer), self.world) or (
                    frees in buffer.freed_if and self.world.ask(frees)
                )
                for cell in buffer.cells:
                    self.check_race(buffer, cell, writes, "call")
        _require(not self.world.ask(("never returns", number)), Ending.STOPS)
        self.overwrite()
        if op.result[:1] in SIZES:
            return self.foreign_view(f"result{number}", SIZES[op.result[0]])
        return unknown("v", "result", number)

    def atomic(self, kind, value, view, index):
        cell, buffer = self.access(view, index, True, "atomic"), view.buffer
        if buffer.name and self.hostile:
            self.events.append(Event((kind, buffer.name, cell), (value,), self.snapshot()))
            self.overwrite()
        old = buffer.cells[cell]
        buffer.cells[cell] = value if kind == "assign" else (kind, "", old, value)
        if buffer.name and not self.hostile:
            self.events.append(Event(("atomic", buffer.name, cell), (buffer.cells[cell],)))
        return old

    # Control

    def parallel(self, op, scope, count, total=None):
        """Runs the iterations under a chosen schedule of their events and atomic accesses.

        An iteration runs on at once to the next of those. That loses nothing: the plain accesses
        between them commute with other iterations, or else race in every order. But a callee sees
        what has been written before it, so beside a call the start of an iteration is chosen too.
        """
        scopes = [dict(scope) for _ in range(count)]
        waiting = {i: self.block(op.regions[0], scopes[i], [i]) for i in range(count)}
        has_calls = any(inner.name == "call" for _, inner in self.program.walk())
        unstarted = [] if has_calls else list(waiting)
        while waiting:
            self.iteration = unstarted.pop() if unstarted else self.choose(list(waiting))
            if not next(waiting[self.iteration], False):
                del waiting[self.iteration]
        self.iteration, self.parallel_accesses = None, []
        for name in op.regions[0].yields:
            for finished in scopes:
                total = (op.detail, "", total, finished[name])
        return total

    def block(self, block, scope, arguments=()):
        """Pauses where another iteration may take over, and returns what the block yields."""
        scope.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            self.steps += 1
            operands = [scope[name] for name in op.operands]
            result = None
            match op.name:
                case "if":
                    taken = op.regions[0 if self.defined(operands[0]) else 1]
                    result = yield from self.block(taken, scope)
                case "for":
                    count, *carried = operands
                    for index in range(self.defined(count)):
                        last = yield from self.block(op.regions[0], scope, [index, *carried])
                        carried = [last] * len(carried)
                    result = carried[0] if carried else None
                case "parallel":
                    result = self.parallel(op, scope, self.defined(operands[0]), *operands[1:])
                case "helper":
                    helper = self.program.helper
                    result = yield from self.block(helper, dict(self.constants), operands)
                case "call":
                    yield True
                    result = self.call(op, operands)
                case "atomic":
                    yield True
                    result = self.atomic(op.detail, *operands)
                case "print":
                    yield True
                    self.events.append(Event(("print",), tuple(operands)))
                case "assert":
                    if not self.defined(operands[0]):
                        yield True
                        self.events.append(Event(("assert",)))
                        raise _End(Ending.STOPS)
                case _:
                    result = self.plain(op, *operands)
            # In nested loops a term would double in size with each iteration.
            is_deep = self.steps > MAX_LAZY_STEPS and type(result) is tuple
            scope[op.result] = evaluate(result, self.world) if is_deep else result
        return scope[block.yields[0]] if block.yields else None

    def plain(self, op, *operands):
        match op.name, *operands:
            case "load", view, index:
                return view.buffer.cells[self.access(view, index, writes=False)]
            case "store", value, view, index:
                view.buffer.cells[self.access(view, index, writes=True)] = value
                return None
            case (("alloc" | "alloca"),):
                storage = "heap" if op.name == "alloc" else "stack"
                return View(Buffer(storage, {0: None, 1: None}), 0, 2)
            case "dealloc", view:
                return self.dealloc(view)
            case "subview", view, index:
                index = self.defined(index, Ending.UNSPECIFIED)
                _require(0 <= index < view.size)
                return view._replace(offset=view.offset + index, size=1)
            case (("divui" | "remui" | "divsi"), dividend, divisor):
                divisor = self.defined(divisor)
                _require(divisor != 0)
                if op.name == "divsi" and divisor == 3:
                    _require(self.defined(dividend) != 2)
            case "maxnumf", left, right:
                signs = {evaluate(left, self.world), evaluate(right, self.world)}
                return None if None in signs else self.choose(sorted(signs))
            case "sign", value:
                return value
            case "cast", value:
                return ("cast", op.result[0], value)
            case "pure", value:
                return ("pure", "" if self.hostile else "strict", value)
        return (op.name, op.detail, *operands)
