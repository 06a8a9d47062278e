"""Fold configurations: one op, a script for each of its hooks, and the call to make on it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from typing import Any

from foldcheck.errors import FoldcheckError
from foldcheck.protocol.fold_engine import Form
from foldcheck.protocol.observations import Outcome

MAX_RESULTS = 100
REGIONS = ("ssa", "graph", "unreachable")
MISHAPS = ("refuse", "wrong_type", "not_constant")

_OPERAND = re.compile(r"arg|arg:f32|const:-?[0-9]{1,9}|result:[0-9]{1,2}")
_SLOT = re.compile(r"keep|attr:(-?[0-9]{1,9}|[a-z]+)|(result|operand|operand_attr):[0-9]{1,2}")


class Entry(StrEnum):
    """The call under test. Both kinds of materialization follow a `try_fold`."""

    FOLD = "fold"
    LEGACY_FOLD = "legacy_fold"
    TRY_FOLD = "try_fold"
    MATERIALIZE = "materialize"
    MATERIALIZE_LIVE_ONLY = "materialize_live_only"
    LEGACY_TRY_FOLD = "legacy_try_fold"


@dataclass(frozen=True, slots=True)
class Step:
    """What a hook does on `times` calls in a row. With no slots and no `in_place`, it fails.

    A slot is `keep`, `attr:X`, `result:I`, `operand:I` or `operand_attr:I`. `rotates` makes the
    change in place move the first operand to the end. With `fails`, a hook in the vector form
    fills its vector and then reports failure.
    """

    slots: tuple[str, ...] = ()
    in_place: bool = False
    times: int = 1
    rotates: bool = False
    fails: bool = False

    def __str__(self) -> str:
        notes = [", rotating operands"] * self.rotates + [" but fails"] * self.fails
        repeats = f" {self.times} times" if self.times > 1 else ""
        return f"{Outcome(self.slots, self.in_place)}{''.join(notes)}{repeats}"


@dataclass(frozen=True, slots=True)
class Script:
    """A hook. Past its last step, it fails."""

    form: Form = Form.RESULTS
    steps: tuple[Step, ...] = ()

    def step(self, call: int) -> Step:
        for step in self.steps:
            if call < step.times:
                return step
            call -= step.times
        return Step()

    def __str__(self) -> str:
        return f"{', then '.join(map(str, (*self.steps, Step())))} ({self.form} form)"


@dataclass(frozen=True, slots=True)
class FoldConfiguration:
    """Results are `i32`, but `i64` for those in `wide`. Another op uses those in `used`.

    An operand is `arg`, `arg:f32`, `const:N` or `result:I`. `folds` holds each form of fold that
    the op defines. `materializer` pairs the X of an `attr:X` with one of `MISHAPS`. `prefilled`
    hands the legacy `try_fold` a list of results that is not empty.
    """

    results: int = 0
    wide: tuple[int, ...] = ()
    used: tuple[int, ...] = ()
    operands: tuple[str, ...] = ()
    region: str = "ssa"
    constant: bool = False
    one_result: bool = False
    folds: tuple[Script, ...] = ()
    traits: tuple[Script, ...] = ()
    fallback: Script | None = None
    materializer: tuple[tuple[str, str], ...] = ()
    no_dialect: bool = False
    entry: Entry = Entry.FOLD
    prefilled: bool = False

    def __post_init__(self) -> None:
        for flaw in self._flaws():
            raise FoldcheckError(f"this fold configuration is not valid: {flaw}")

    @property
    def scripts(self) -> dict[str, Script]:
        """Every hook by its name, in the order of a dispatch."""
        scripts = {f"fold:{script.form}": script for script in self.folds}
        scripts.update({f"trait:{n}": script for n, script in enumerate(self.traits)})
        return scripts | ({"fallback": self.fallback} if self.fallback else {})

    def _flaws(self) -> Iterator[str]:
        if not 0 <= self.results <= MAX_RESULTS or self.region not in REGIONS:
            yield f"it needs 0 to {MAX_RESULTS} results, and a region among {REGIONS}"
        if any(not 0 <= n < self.results for n in (*self.wide, *self.used)):
            yield "`wide` or `used` names a result that the op lacks"
        if (self.one_result or self.constant) and self.results != 1:
            yield "`one_result` and `constant` need exactly one result"
        if len({script.form for script in self.folds}) < len(self.folds):
            yield "two folds have the same form"
        if self.fallback and (self.no_dialect or self.fallback.form is Form.SINGLE):
            yield "a fallback needs a dialect, and has no single form"
        if self.results != 1 and any(trait.form is Form.SINGLE for trait in self.traits):
            yield "a trait in the single form needs exactly one result"
        if any(mishap not in MISHAPS for _, mishap in self.materializer):
            yield f"the materializer can only do one of {MISHAPS}"
        for operand in self.operands:
            if not _OPERAND.fullmatch(operand) or not self._has(operand):
                yield f"there is no operand {operand!r}"
            if operand.startswith("result") and self.region == "ssa":
                yield "an op uses its own result only in a graph region or an unreachable block"
        for script in self.scripts.values():
            for step in script.steps:
                yield from self._step_flaws(script.form, step)

    def _step_flaws(self, form: Form, step: Step) -> Iterator[str]:
        if form is not Form.RESULTS and step.slots and step.in_place:
            yield "only the results form gives slots and the in-place bit at once"
        if step.times < 1 or (form is Form.SINGLE and len(step.slots) > 1):
            yield "a step runs at least once, and has at most one slot in the single form"
        if step.fails and (form is not Form.VECTOR or step.in_place):
            yield "`fails` is for slots in the vector form"
        # A trait that follows would get the constants of the operands as they were.
        if step.rotates and (self.traits or not step.in_place):
            yield "`rotates` needs `in_place`, and an op without traits"
        for slot in step.slots:
            if not _SLOT.fullmatch(slot) or not self._has(slot):
                yield f"there is no slot {slot!r}"

    def _has(self, label: str) -> bool:
        kind, _, index = label.partition(":")
        if kind.startswith("operand"):
            return int(index) < len(self.operands)
        return kind != "result" or int(index) < self.results

    def __str__(self) -> str:
        """A line for the op and the call, and one for each hook."""
        shape = {
            k: v for k, v in self.as_dict().items() if k not in ("folds", "traits", "fallback")
        }
        facts = [f"{k} = {v}".replace("'", "") for k, v in shape.items() if k != "entry"]
        hooks = [
            f"  {name.removesuffix(f':{script.form}')}: {script}"
            for name, script in self.scripts.items()
        ]
        return "\n".join([f"{self.entry} of an op with {', '.join(facts) or 'no results'}", *hooks])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """For Hypothesis, which would list every field."""
        printer.text(str(self))

    def as_dict(self) -> dict[str, Any]:
        """Plain data, without the fields that have their defaults."""
        data: dict[str, Any] = _plain(self)
        return data

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "FoldConfiguration":
        try:
            return cls(
                **{
                    **_frozen(data),
                    "folds": tuple(map(_script, data.get("folds", ()))),
                    "traits": tuple(map(_script, data.get("traits", ()))),
                    "fallback": _script(data["fallback"]) if "fallback" in data else None,
                    "entry": Entry(data.get("entry", Entry.FOLD)),
                }
            )
        except (AttributeError, TypeError, ValueError) as error:
            raise FoldcheckError(f"this fold configuration is not valid: {error}") from None


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        given = [f.name for f in fields(value) if getattr(value, f.name) != f.default]
        return {name: _plain(getattr(value, name)) for name in given}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return str(value) if isinstance(value, StrEnum) else value


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _frozen(item) for key, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _script(data: Mapping[str, Any]) -> Script:
    steps = tuple(Step(**_frozen(step)) for step in data.get("steps", ()))
    return Script(Form(data.get("form", Form.RESULTS)), steps)
