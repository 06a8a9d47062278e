"""Runs a fold engine on a configuration, with hooks that follow its scripts and keep a record."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from foldcheck.ir import I8, Attribute, IntegerAttr, Operation, StringAttr, Type, Value, index_attr
from foldcheck.protocol.cases import build_case, scripted_attribute, scripted_constant
from foldcheck.protocol.configurations import Entry, FoldConfiguration, Script
from foldcheck.protocol.constants import Constant
from foldcheck.protocol.fold_engine import FoldContext, FoldEngine, Form, Hook, Hooks
from foldcheck.protocol.observations import Observation, Outcome
from foldcheck.protocol.results import KEEP, FoldResults, ProtocolError, Slot

_MAX_CALLS = 2000


class Runaway(Exception):
    """The engine goes on calling hooks."""


def observe(engine: FoldEngine, configuration: FoldConfiguration) -> Observation | None:
    """`None` if the engine lacks a method that the configuration needs."""
    stage = _Stage(configuration)
    try:
        seen = stage.run(engine)
    except ProtocolError as error:
        seen = Observation(error=error.rule)
    except NotImplementedError:
        return None
    except Runaway:
        seen = Observation()
    return stage.with_record(seen)


class _Stage(FoldContext):
    def __init__(self, configuration: FoldConfiguration) -> None:
        self.configuration = configuration
        self.program, self.block, self.op = build_case(configuration)
        self.labels = {value: f"operand:{n}" for n, value in enumerate(self.op.operands)}
        self.labels.update({value: f"result:{n}" for n, value in enumerate(self.op.results)})
        self.uses = {op: list(op.operands) for op in self.program.function.walk()}
        self.calls: list[str] = []
        self.counts = dict.fromkeys(configuration.scripts, 0)
        self.constants: list[tuple[str | None, ...]] = []
        self.requests: list[str] = []
        self.inserted: list[Operation] = []
        self.destroyed: list[Operation] = []
        self.own_hooks = Hooks()

    def run(self, engine: FoldEngine) -> Observation:
        self.define(engine)
        entry, op = self.configuration.entry, self.op
        if entry is Entry.LEGACY_FOLD:
            slots: list[Slot] = []
            ok = engine.legacy_fold(op, self, slots)
            return Observation(ok=bool(ok), values=tuple(map(self.label, slots)))
        if entry is Entry.LEGACY_TRY_FOLD:
            stale = scripted_constant(StringAttr("stale"), I8)
            values, constants = [stale.result] * self.configuration.prefilled, [stale]
            ok = engine.legacy_try_fold(op, self, values, constants)
            listed = None if constants == [stale] else self.constant_labels(constants)
            return Observation(ok=bool(ok), values=tuple(map(self.label, values)), listed=listed)
        results = engine.dispatch(op, self) if entry is Entry.FOLD else engine.try_fold(op, self)
        outcome = Outcome(tuple(map(self.label, results.slots)), bool(results.in_place))
        if entry in (Entry.FOLD, Entry.TRY_FOLD):
            return Observation(outcome=outcome)
        entries = engine.materialize(op, results, self, entry is Entry.MATERIALIZE_LIVE_ONLY)
        labels = tuple(self.label(value) if value else None for value in entries or ())
        return Observation(outcome=outcome, ok=entries is not None, values=labels)

    def define(self, engine: FoldEngine) -> None:
        configuration = self.configuration
        hooks = [
            Hook(script.form, partial(self.answer, name, script))
            for name, script in configuration.scripts.items()
        ]
        count = len(configuration.folds)
        try:
            fold = engine.select_fold(hooks[:count], configuration.one_result)
        except NotImplementedError:
            # With one fold, in a form that suits the op, there is nothing to select or refuse.
            unsuited = Form.RESULTS if configuration.one_result else Form.SINGLE
            if count > 1 or any(script.form is unsuited for script in configuration.folds):
                raise
            fold = hooks[0] if count else None
        self.own_hooks = Hooks(
            fold,
            tuple(hooks[count : count + len(configuration.traits)]),
            hooks[-1] if configuration.fallback else None,
            None if configuration.no_dialect else self.build,
            configuration.constant,
        )

    def answer(
        self,
        name: str,
        script: Script,
        op: Operation,
        constants: Sequence[Constant | None],
        vector: list[Slot] | None = None,
    ) -> Any:
        if len(self.calls) == _MAX_CALLS:
            raise Runaway
        step = script.step(self.counts[name])
        self.counts[name] += 1
        self.calls.append(name)
        attributes = [constant.attribute if constant else None for constant in constants]
        self.constants.append(tuple([_text(a) if a else None for a in attributes]))
        if step.in_place:
            op.attributes = {"changes": index_attr(self.changes + 1)}
        if step.rotates:
            op.operands = op.operands[1:] + op.operands[:1]
            self.uses[op] = list(op.operands)
        slots = [self.slot(label, attributes) for label in step.slots]
        if vector is not None:
            vector.extend(slots)
            return not step.fails and (step.in_place or bool(slots))
        if script.form is Form.RESULTS:
            return FoldResults(*slots, in_place=step.in_place)
        return op.results[0] if step.in_place else slots[0] if slots else None

    def slot(self, label: str, attributes: Sequence[Attribute | None]) -> Slot:
        kind, _, detail = label.partition(":")
        if kind == "keep":
            return KEEP
        if kind == "attr":
            return scripted_attribute(detail)
        if kind == "operand_attr":
            return attributes[int(detail)] if int(detail) < len(attributes) else None
        return (self.op.results if kind == "result" else self.op.operands)[int(detail)]

    def build(self, attribute: Attribute, type: Type) -> Operation | None:
        self.requests.append(f"{_text(attribute)} : {type}")
        mishap = dict(self.configuration.materializer).get(_text(attribute))
        constant = scripted_constant(attribute, I8 if mishap == "wrong_type" else type)
        if mishap == "not_constant":
            constant.name = "test.other"
        return None if mishap == "refuse" else constant

    def hooks(self, op: Operation) -> Hooks:
        return self.own_hooks if op is self.op else Hooks(is_constant=op.name == "test.constant")

    def is_live(self, value: Value) -> bool:
        return any(value in op.operands for op in self.block.operations)

    def in_graph_region(self, op: Operation) -> bool:
        return self.configuration.region == "graph"

    def insert(self, constant: Operation) -> None:
        self.inserted.append(constant)

    def destroy(self, constant: Operation) -> None:
        self.destroyed.append(constant)

    @property
    def changes(self) -> int:
        changes = self.op.attributes.get("changes")
        return changes.bits if isinstance(changes, IntegerAttr) else 0

    def label(self, slot: object) -> str:
        if isinstance(slot, Attribute):
            return f"attr:{_text(slot)}"
        if not isinstance(slot, Value):
            return "keep" if slot is KEEP else repr(slot)
        if slot not in self.labels and slot.owner and "value" in slot.owner.attributes:
            return f"const:{_text(slot.owner.attributes['value'])}"
        return self.labels.get(slot, repr(slot))

    def constant_labels(self, constants: Sequence[Operation]) -> tuple[str, ...]:
        return tuple(self.label(constant.results[0]) for constant in constants)

    def with_record(self, seen: Observation) -> Observation:
        return seen._replace(
            calls=tuple(self.calls),
            constants=tuple(self.constants),
            requests=tuple(self.requests),
            inserted=self.constant_labels(self.inserted),
            destroyed=tuple(sorted(self.constant_labels(self.destroyed))),
            changes=self.changes,
            intact=self.uses == {op: op.operands for op in self.program.function.walk()},
        )


def _text(attribute: Attribute) -> str:
    return str(getattr(attribute, "value", attribute))
