"""Turns a nest of staged loops into a Python function, and runs it.

The source holds only generated names and numbers, and no text of the program.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from foldcheck.oracles.prove.witness import Witness
from foldcheck.oracles.refute.interpreter import expressions
from foldcheck.oracles.refute.interpreter.batches import Conflict, Frame
from foldcheck.oracles.refute.interpreter.buffers import Buffer
from foldcheck.oracles.refute.interpreter.expressions import BITS, BOOL, Form, form_of, is_float
from foldcheck.oracles.refute.interpreter.statements import (
    LOADED,
    VARIABLE,
    Access,
    Allocate,
    Check,
    Load,
    Loop,
    Progress,
    Schedule,
    Share,
    Statement,
    Store,
    Unstageable,
)
from foldcheck.oracles.refute.interpreter.work import Cost, Meter
from foldcheck.terms import Term
from foldcheck.terms.term import UNKNOWN, ordered

_MAX_DEPTH = 30
_LINE = 30_000
"""The work of writing and compiling one."""
_LOAD, _STORE, _ORDER = Cost(700, 4_000, 4), Cost(900, 15_000, 7), Cost(0, 20_000, 16)
_CHECK, _SHARE, _ENTRY = Cost(30, 3_000, 0.2), Cost(40_000, 50_000, 50), Cost(6_000, 10_000, 1)


class Nest:
    """A loop that no other is around. `parameters` are variables that it may use."""

    def __init__(self, loop: Loop, meter: Meter, parameters: Sequence[Term] = ()) -> None:
        self.loop, self.meter = loop, meter
        statements = list(loop.walk())
        self.stops = any(isinstance(each, Check) and each.stops for each in statements)
        outer = [each for each in statements if isinstance(each, Access) and not each.buffer.scope]
        self.read = {each.buffer for each in outer if isinstance(each, Load)}
        self.written = {each.buffer for each in outer if isinstance(each, Store)}
        self._may_conflict = _plan_checks(loop, statements)
        self._function = _Compiler(loop, meter, parameters).function

    def run(self, notes: set[Hashable], *arguments: int) -> Sequence[Any]:
        """What the loop carries out. It adds to `notes`, also if it stops."""
        while True:
            saved = {each: self._saved(each) for each in self.written if self._may_conflict}
            progress, frame = Progress(self.meter), Frame(height=self.loop.height)
            try:
                with np.errstate(all="ignore"):
                    return self._function(progress, frame, *map(np.uint64, arguments))  # type: ignore[no-any-return]
            except Conflict as conflict:
                assert conflict.loop.body.schedule is not Schedule.IN_ORDER
                conflict.loop.body.schedule = Schedule.IN_ORDER
                for buffer, data in saved.items():
                    buffer.hold(data)
                progress.notes.clear()
            finally:
                notes |= progress.notes

    def _saved(self, buffer: Buffer) -> Any:
        self.meter.spend(len(buffer.data.bytes) / 4)
        return buffer.data.copy()


def _plan_checks(top: Loop, statements: Sequence[Statement]) -> bool:
    """Marks the accesses whose order a batch must check, and says whether there are any."""
    meeting = {each.buffer for each in statements if isinstance(each, Store) and each.may_meet}
    steps: dict[Buffer, set[int]] = {}
    for each in statements:
        if isinstance(each, Access) and (each.buffer in meeting or isinstance(each, Share)):
            steps.setdefault(each.buffer, set()).update(
                [each.word.step, np.dtype(each.word.type).itemsize]
            )
            each.is_ordered = not (isinstance(each, Load) and each.is_covered)
    if top.height > _MAX_DEPTH or any(len(sizes) > 1 for sizes in steps.values()):
        raise Unstageable
    racing = {(x.buffer, x.scopes) for x in statements if isinstance(x, Share) and x.is_write}
    loops = [top, *(each for each in statements if isinstance(each, Loop))]
    for loop in reversed(loops):
        own = loop.body.statements
        own[:] = [x for x in own if not isinstance(x, Share) or (x.buffer, x.scopes) in racing]
        is_timed = any(each.is_ordered for each in own if isinstance(each, Access))
        loop.is_timed = is_timed or any(inner.is_timed for inner in loop.inner)
    parallel = {scope for _, (first, last) in racing for scope in last.inside(first.parent)}
    for _, (first, _) in racing:
        # Two runs of one parallel loop at once would wipe out each other's readers.
        for scope in first.inside(None):
            scope.schedule = scope.schedule if scope in parallel else Schedule.IN_ORDER
    return bool(meeting)


class _Name(NamedTuple):
    """It is assigned at `depth`, and varies along the axes of these loops."""

    text: str
    form: Form
    depth: int
    axes: frozenset[int] = frozenset()
    is_from_memory: bool = False


class _Body:
    def __init__(self, loop: Loop | None, axes: frozenset[int], is_from_memory: bool) -> None:
        self.loop, self.axes, self.is_from_memory = loop, axes, is_from_memory
        self.lines: list[str] = []
        self.named: list[Hashable] = []


class _Compiler:
    """Each term is computed in the outermost body that has all it depends on."""

    def __init__(self, loop: Loop, meter: Meter, parameters: Sequence[Term]) -> None:
        self.meter = meter
        self.globals: dict[str, Any] = {"np": np, "NO": np.False_}
        self.names: dict[Any, _Name] = {}
        self.bodies = [_Body(None, frozenset(), False)]
        self.count = 0
        roots = [term for each in (loop, *loop.walk()) for term in _roots(each)]
        self.needed = set(ordered(roots))
        given = [self._declare(term, term.value, frozenset()) for term in parameters]
        results = self._loop(loop)
        lines = [*self.bodies[0].lines, f"return [{', '.join(results)}]"]
        header = f"def nest({', '.join(['progress', 'frame', *given])}):"
        exec("\n ".join([header, *lines]), self.globals)
        self.function = self.globals["nest"]

    def _bind(self, value: object) -> str:
        name = f"g{len(self.globals)}"
        self.globals[name] = value
        return name

    def _declare(
        self, key: Any, form: Form, axes: frozenset[int], from_memory: bool = False, depth: int = -1
    ) -> str:
        self.count += 1
        depth %= len(self.bodies)
        self.names[key] = _Name(f"t{self.count}", form, depth, axes, from_memory)
        self.bodies[depth].named.append(key)
        return f"t{self.count}"

    def _write(self, line: str, cost: Cost, axes: frozenset[int], depth: int = -1) -> None:
        self.meter.spend(_LINE)
        body = self.bodies[depth]
        body.lines.append(line)
        if body.loop is not None:
            old = body.loop.costs.get(axes, Cost(0, 0, 0))
            body.loop.costs[axes] = Cost(*[a + b for a, b in zip(old, cost, strict=True)])

    def _use(self, term: Term, form: Form) -> str:
        if _is_fixed(term):
            value = Witness().default(term.value) if term.op is UNKNOWN else term.value
            return self._bind(expressions.literal(value, form))
        name = self._computed(term)
        if name.form is not form and (term, form) not in self.names:
            text = self._declare((term, form), form, name.axes, name.is_from_memory, name.depth)
            line = f"{text} = {expressions.converted(name.text, name.form, form)}"
            self._write(line, Cost(500, 1_500, 1), name.axes, name.depth)
        return (name if name.form is form else self.names[term, form]).text

    def _computed(self, root: Term) -> _Name:
        stack = [root]
        while stack:
            term = stack[-1]
            missing = [arg for arg in term.args if arg not in self.names and not _is_fixed(arg)]
            if term not in self.names and missing:
                stack += missing
                continue
            stack.pop()
            if term in self.names:
                continue
            if term.op is VARIABLE:
                raise Unstageable
            if term.op is LOADED:
                self._load(term.value)
            else:
                self._compute(term)
        return self.names[root]

    def _compute(self, term: Term) -> None:
        names = [self.names[arg] for arg in term.args if arg in self.names]
        forms = [
            self.names[arg].form if arg in self.names else form_of(arg.width) for arg in term.args
        ]
        found = expressions.expression(term, forms, self._use, self._bind)
        axes = frozenset[int]().union(*[name.axes for name in names])
        depth = max([name.depth for name in names], default=0)
        from_memory = any(name.is_from_memory for name in names)
        text = self._declare(term, found.form, axes, from_memory, depth)
        self._write(f"{text} = {found.text}", found.cost, axes, depth)

    def _call(self, statement: Statement, *operands: tuple[Term, Form]) -> str:
        names = [self._use(term, form) for term, form in operands]
        return f"{self._bind(statement.__call__)}(progress, frame, {', '.join(names)})"

    def _axes(self, term: Term) -> frozenset[int]:
        return frozenset() if _is_fixed(term) else self._computed(term).axes

    def _load(self, load: Load) -> None:
        call, body = self._call(load, (load.index, BITS), (load.guard, BOOL)), self.bodies[-1]
        axes = body.axes if load.buffer.scope else self._axes(load.index)
        form = load.word.type if is_float(load.word.type) else BITS
        bits = self._declare(load.bits, form, axes, True)
        self._write(
            f"{bits}, {self._declare(load.poison, BOOL, frozenset(), True)} = {call}", _LOAD, axes
        )
        if load.word.type is not form:
            self._write(f"{bits} = {bits}.astype(np.uint64)", Cost(400, 900, 0.5), axes)
        if load.is_ordered:
            self._write("", _ORDER, body.axes)

    def _statement(self, statement: Statement) -> None:
        body = self.bodies[-1]
        match statement:
            case Load(bits=bits, poison=poison):
                if bits in self.needed or poison in self.needed:
                    self._computed(bits)
            case Store(index=index, guard=guard, word=word):
                value = statement.bits, word.type if is_float(word.type) else BITS
                given = (index, BITS), (guard, BOOL), value, (statement.poison, BOOL)
                self._write(self._call(statement, *given), _STORE, body.axes)
                if statement.is_ordered:
                    self._write("", _ORDER, body.axes)
            case Share(index=index, guard=guard):
                self._write(self._call(statement, (index, BITS), (guard, BOOL)), _SHARE, body.axes)
            case Check(condition=condition):
                call = self._call(statement, (condition, BOOL))
                is_from_memory = not _is_fixed(condition) and self.names[condition].is_from_memory
                statement.is_sure = not (is_from_memory or body.is_from_memory)
                line = f"if {self._use(condition, BOOL)} is not NO: {call}"
                self._write(line, _CHECK, self._axes(condition))
            case Allocate(size=size):
                self._write(self._call(statement, (size, BITS)), _ENTRY, body.axes)
            case Loop():
                self._loop(statement)

    def _loop(self, loop: Loop) -> list[str]:
        outer, count = self.bodies[-1], self._use(loop.count, BITS)
        firsts = [self._use(each.first, each.variable.value) for each in loop.carried]
        only_checks = all(isinstance(each, Check | Load | Loop) for each in loop.walk())
        if only_checks and not loop.carried and loop.counter not in self.needed:
            count = f"np.minimum({count}, 1)"
        from_memory = outer.is_from_memory or (
            not _is_fixed(loop.count) and self.names[loop.count].is_from_memory
        )
        body = _Body(loop, outer.axes | {loop.height}, from_memory)
        self.bodies.append(body)
        given = [self._declare(loop.counter, BITS, frozenset([loop.height]))]
        for variable, *_ in loop.carried:
            axes = outer.axes if variable.width > 1 else frozenset()
            given.append(self._declare(variable, variable.value, axes, True))
        for statement in loop.body.statements:
            self._statement(statement)
        nexts = "".join([f"{self._use(x.next, x.variable.value)}, " for x in loop.carried])
        self.bodies.pop()
        for key in body.named:
            del self.names[key]
        self.count += 1
        function = f"body{self.count}"
        outer.lines.append(f"def {function}(frame, {', '.join(given)}):")
        outer.lines += [f" {line}" for line in (*body.lines, f"return ({nexts})")]
        results = [self._declare(x.result, x.result.value, outer.axes, True) for x in loop.carried]
        call = f"{self._bind(loop)}({', '.join(['progress', 'frame', count, function, *firsts])})"
        self._write(f"[{', '.join(results)}] = {call}", _ENTRY, frozenset())
        return results


def _is_fixed(term: Term) -> bool:
    """A constant, or an unknown, which has the value that an empty witness gives it."""
    return term.op is UNKNOWN or not (term.args or term.op is VARIABLE)


def _roots(statement: Statement) -> list[Term]:
    match statement:
        case Store():
            return [statement.index, statement.guard, statement.bits, statement.poison]
        case Share():
            return [statement.index, statement.guard]
        case Check():
            return [statement.condition]
        case Allocate():
            return [statement.size]
        case Loop():
            return [statement.count, *(x for each in statement.carried for x in each[1:3])]
    return []
