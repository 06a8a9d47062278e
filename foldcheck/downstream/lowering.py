"""Meaning by lowering: an unknown op means what the user's passes make of it.

A lowering runs folders too, and on a whole program it would repeat the fold under test on both
sides. So each op is lowered alone, on arguments, and the bodies are put together here.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from foldcheck.dialects import Context, Dialect, Op, operand, operands, result
from foldcheck.downstream.rules.dataflow import final
from foldcheck.engines.lit.renaming import is_stateless
from foldcheck.engines.pipelines import FOLDS_ONLY
from foldcheck.engines.text_engine import TextEngine
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    Block,
    Operation,
    Program,
    Type,
    Value,
    print_operation,
    programs_in,
    read_operations,
    same_structure,
)
from foldcheck.ir.declarations import stored
from foldcheck.ir.single_ops import (
    alone,
    inputs_of,
    is_folded_away,
    is_literal,
    literal_places,
    the_op,
)
from foldcheck.ir.symbols import is_declaration, is_public, reached
from foldcheck.protocol.engine import Failure, FailureKind
from foldcheck.semantics import registry
from foldcheck.semantics.custom_dialects import lacks_poison
from foldcheck.terms import Datum
from foldcheck.verdicts import Verdict

_CAST = "builtin.unrealized_conversion_cast"
_MAX_KEPT = 20_000
_SCOUTS = 3

_Form = tuple[str | bool, ...]
"""An op's name, and which of its operands are arguments."""


class Body(NamedTuple):
    """A lowered op. `carriers` has the type that the lowering gave each undeclared one."""

    program: Program
    carriers: dict[Type, Type]


class Composed(NamedTuple):
    """A program with its ops lowered, but for those in `left`, each of which has its reason.

    `steps` are the ops that the lowering made.
    """

    program: Program
    lowered: set[str]
    left: dict[str, str]
    carriers: set[tuple[Type, Type]]
    steps: set[Operation]


@registry.internal
class _Restated(Op):
    """Between a declared type and its storage, which is what a lowered op computes with."""

    name = "the same bits"
    source, out = operand(), result()

    def meaning(self, ctx: Context, source: Datum) -> Datum:
        return source


@registry.internal
class _NeverPoison(Op):
    """Stays on the operands of a lowered op whose dialect has no poison."""

    name = "never poison"
    values = operands()

    def meaning(self, ctx: Context, values: list[Datum]) -> None:
        """Its dialect says all."""


class _WithoutPoison(Dialect, name=_NeverPoison.name):
    poison = False


def _restated(value: Value, type: Type, operations: list[Operation]) -> Value:
    if type is value.type or stored(type) is not stored(value.type):
        return value
    operations.append(Operation(_Restated.name, [value], [type]))
    return operations[-1].result


def has_meaning(op: Operation) -> bool:
    declared = registry.lookup(op.name)
    if declared is None or not (declared.meaning or declared.terminator):
        return False
    try:
        declared(op).check()
    except Unsupported:
        return False
    return True


class Lowering:
    def __init__(self, engine: TextEngine) -> None:
        self.engine = engine
        self._bodies: dict[str, Body | str] = {}
        self._tries: Counter[_Form] = Counter()
        self._deaths: defaultdict[_Form, list[Failure]] = defaultdict(list)

    def prepare(self, programs: Iterable[Program]) -> None:
        """Lowers all the unknown ops of `programs`, in few batches."""
        if len(self._bodies) > _MAX_KEPT:
            self._bodies.clear()
        pending = [(op, _ways(op)) for program in programs for op in _unknown_ops(program)]
        while pending:
            bodies = self._bodies_of([alone(op, ways[0]) for op, ways in pending])
            pending = [
                (op, ways[1:])
                for (op, ways), body in zip(pending, bodies, strict=True)
                if ways[1:] and not isinstance(body, Body)
            ]

    def _bodies_of(self, singles: Sequence[Program]) -> list[Body | str]:
        texts = list(map(str, singles))
        new = {t: single for t, single in zip(texts, singles, strict=True) if t not in self._bodies}
        if not new:
            return [self._bodies[text] for text in texts]
        # Each death costs a process, so a few of each form go ahead of the rest.
        places = self._tries.copy()
        scouts = {}
        for text, single in new.items():
            places[_form(single)] += 1
            if places[_form(single)] <= _SCOUTS:
                scouts[text] = single
        self._lower(scouts)
        self._lower({text: single for text, single in new.items() if text not in scouts})
        return [self._bodies[text] for text in texts]

    def _lower(self, singles: dict[str, Program]) -> None:
        spared = {text: self._certain_death(_form(single)) for text, single in singles.items()}
        sent = [single for text, single in singles.items() if not spared[text]]
        answers = dict(zip(sent, self.engine.fold_with(sent, self.engine.flags), strict=True))
        for single, answer in answers.items():
            self._tries[_form(single)] += 1
            if isinstance(answer, Failure) and answer.verdict in (Verdict.CRASH, Verdict.HANG):
                self._deaths[_form(single)].append(answer)
        bodies = {t: _body(single, spared[t] or answers[single]) for t, single in singles.items()}
        good = [text for text, body in bodies.items() if isinstance(body, Body)]
        good = [text for text in good if the_op(singles[text]).operands]
        folded = self.engine.fold_with([singles[t] for t in good], FOLDS_ONLY)
        for text, answer in zip(good, folded, strict=True):
            if is_folded_away(singles[text], answer):
                name = the_op(singles[text]).name
                bodies[text] = f"the lowering of {name} only repeats its fold; declare its meaning"
        self._bodies.update(bodies)

    def _certain_death(self, form: _Form) -> Failure | None:
        deaths = self._deaths[form]
        return deaths[0] if 2 * len(deaths) > self._tries[form] >= _SCOUTS else None

    def composed(self, program: Program) -> Composed:
        result = Composed(program.clone(), set(), {}, set(), set())
        symbols = dict(result.program.symbols)
        for function in result.program.tops:
            replaced: dict[Value, Value] = {}
            for block in function.blocks():
                self._compose(block, result, replaced, symbols)
            for op in function.walk():
                op.operands = [final(value, replaced) for value in op.operands]
            _drop_unused_literals(function)
        result.program.symbols = symbols
        return result

    def _compose(
        self,
        block: Block,
        result: Composed,
        replaced: dict[Value, Value],
        symbols: dict[str, Operation],
    ) -> None:
        operations = []
        for op in block.operations[:-1]:
            found = None if has_meaning(op) else self._find(op)
            if isinstance(found, tuple) and (name := _clash(found[1].program.symbols, symbols)):
                found = f"the lowering of {op.name} makes @{name}, and another symbol has that name"
            if not isinstance(found, tuple):
                operations.append(op)
                result.left.update({op.name: found} if found else {})
                continue
            kept, body = found
            inputs = [value for place, value in enumerate(inputs_of(op)) if place not in kept]
            if lacks_poison(op.dialect):
                operations.append(Operation(_NeverPoison.name, inputs))
                result.steps.add(operations[-1])
            copies: dict[Any, Any] = {
                argument: _restated(value, argument.type, operations)
                for argument, value in zip(body.program.entry.arguments, inputs, strict=True)
            }
            *steps, end = [each.clone(copies) for each in body.program.entry.operations]
            operations += steps
            for old, new in zip(op.results, end.operands, strict=True):
                replaced[old] = _restated(new, old.type, operations)
            symbols.update(body.program.symbols)
            result.carriers.update(body.carriers.items())
            result.steps.update(each for step in steps for each in (step, *step.walk()))
            result.lowered.update([] if is_literal(op) else [op.name])
        block.operations = operations + block.operations[-1:]

    def is_closed(self, op: Operation) -> bool:
        """Whether the op makes the values that it gives, or takes them from others of their type.

        A load or a call does not, nor a cast that the lowering just drops.
        """
        taken = {v.type.element for v in op.operands if getattr(v.type, "keyword", "") != "memref"}
        keeps_types = taken.issuperset(value.type.element for value in op.results)
        if has_meaning(op):
            return op.dialect != "func" and (keeps_types or bool(op.regions))
        found = self._find(op) if op.results else ""
        if isinstance(found, str):
            return False
        return keeps_types or all(v.owner for v in found[1].program.entry.operations[-1].operands)

    def _find(self, op: Operation) -> tuple[Sequence[int], Body] | str:
        """The op's body with the fewest operands kept constant, or why it has none."""
        reason = ""
        for kept in _ways(op):
            (body,) = self._bodies_of([alone(op, kept)])
            if isinstance(body, Body):
                return kept, body
            reason = body
        return reason


def _unknown_ops(program: Program) -> Iterator[Operation]:
    for function in program.tops:
        for block in function.blocks():
            yield from (op for op in block.operations[:-1] if not has_meaning(op))


def _form(single: Program) -> _Form:
    op = the_op(single)
    return op.name, *(value.owner is None for value in op.operands)


def _ways(op: Operation) -> list[Sequence[int]]:
    """Which operands to keep constant: none if possible, and else the last, such as a shape."""
    places = literal_places(op)
    return [places[start:] for start in range(len(places), -1, -1)]


def _body(single: Program, lowered: Program | Failure) -> Body | str:
    op = the_op(single)
    if isinstance(lowered, Failure):
        if lowered.kind is not FailureKind.MISMATCH or not lowered.output:
            return f"the lowering of {op.name} fails: {lowered.reason}"
        lowered = next(programs_in(read_operations(lowered.output)))
    _drop_unused_literals(lowered.function)
    _drop_outer_casts(lowered)
    if left := [each.name for each in lowered.function.walk() if not has_meaning(each)]:
        what = "it in place" if op.name in left else f"{left[0]}, which has no meaning"
        return f"the lowering of {op.name} leaves {what}; add a pass to --lowering, or declare it"
    old = [*single.entry.arguments, *op.results]
    new = [*lowered.entry.arguments, *lowered.entry.operations[-1].operands]
    if len(lowered.function.regions[0]) > 1 or len(old) != len(new):
        return f"the lowering of {op.name} makes branches, or splits a value; stop it earlier"
    made = {n: x for n, x in lowered.symbols.items() if not (is_public(x) or is_declaration(x))}
    if not all(map(is_stateless, made.values())):
        return f"the lowering of {op.name} makes a global that ops may share; declare its meaning"
    pairs = [(a.type, b.type) for a, b in zip(old, new, strict=True)]
    for a, b in pairs:
        if a is not stored(a) and b not in (a, stored(a)):
            return f"the lowering of {op.name} turns {a} into {b}, and its storage is {stored(a)}"
    return Body(
        lowered.renamed({n: _digest(n, lowered) for n in made}) if made else lowered,
        {a: b for a, b in pairs if a is not b and a is stored(a)},
    )


def _digest(name: str, program: Program) -> str:
    """A name that says what a symbol holds. The lowering's own depends on its batch."""
    symbol = program.symbols[name]
    used = {name: symbol, **reached([symbol], program.symbols)}
    own = [n for n, op in used.items() if not (is_public(op) or is_declaration(op))]
    ops = Program(program.function, used).renamed({n: str(k) for k, n in enumerate(own)}).symbols
    text = "".join(map(print_operation, ops.values()))
    return f"lowered_{hashlib.sha256(text.encode(errors='surrogateescape')).hexdigest()[:24]}"


def _clash(made: Mapping[str, Operation], known: Mapping[str, Operation]) -> str | None:
    return next((n for n, op in made.items() if not same_structure(op, known.get(n, op))), None)


def _drop_outer_casts(program: Program) -> None:
    """A lowering that changes a type, and not the function, leaves casts at the function's ends."""
    entry = program.entry
    replaced: dict[Value, Value] = {}
    for op in entry.operations:
        if op.name == _CAST and len(op.operands) == len(op.results) == 1:
            (source,) = op.operands
            if source in entry.arguments:
                source.type = op.result.type
            if source in entry.arguments or op.result in entry.operations[-1].operands:
                replaced[op.result] = source
    entry.operations = [op for op in entry.operations if replaced.keys().isdisjoint(op.results)]
    for op in program.function.walk():
        op.operands = [final(value, replaced) for value in op.operands]


def _drop_unused_literals(function: Operation) -> None:
    used = {value for op in function.walk() for value in op.operands}
    for block in function.blocks():
        block.operations = [
            op
            for op in block.operations
            if not (is_literal(op) and "const" in op.name and op.result not in used)
        ]
