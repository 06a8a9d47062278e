"""The configurations that a fold configuration shrinks to."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from foldcheck.errors import FoldcheckError
from foldcheck.protocol.configurations import Entry, FoldConfiguration, Script, Step
from foldcheck.protocol.fold_engine import Form

_T = TypeVar("_T")

_FEW_RESULTS = 8


def simpler_configurations(configuration: FoldConfiguration) -> Iterator[FoldConfiguration]:
    """Valid configurations that are one edit simpler, the boldest edits first."""
    return _valid(configuration, _edits(configuration))


def sibling_configurations(configuration: FoldConfiguration) -> Iterator[FoldConfiguration]:
    """No simpler, and no larger: those that keep a result which this one replaces."""

    def keeping(position: int, null: str) -> dict[str, Any]:
        def edited(slots: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(null if n == position else slot for n, slot in enumerate(slots))

        return _with_steps(configuration, edited)

    results = range(configuration.results)
    edits = (keeping(n, null) for n in results for null in ("keep", f"result:{n}"))
    return _valid(configuration, edits)


def with_only_results(configuration: FoldConfiguration, kept: list[int]) -> FoldConfiguration:
    """Unchanged where the op cannot do without the others."""
    edit = _with_results(configuration, kept, "attr:1")
    return next(_valid(configuration, iter([edit])), configuration)


def _valid(c: FoldConfiguration, edits: Iterator[dict[str, Any]]) -> Iterator[FoldConfiguration]:
    for changes in edits:
        with suppress(FoldcheckError):
            if (edited := replace(c, **changes)) != c:
                yield edited


def _edits(c: FoldConfiguration) -> Iterator[dict[str, Any]]:
    for entry in list(Entry)[: list(Entry).index(c.entry)]:
        yield {"entry": entry}
    plain = FoldConfiguration()
    for name in ("traits", "fallback", "folds", "materializer", "used", "wide", "region"):
        yield {name: getattr(plain, name)}
    yield from ({name: False} for name in ("constant", "one_result", "no_dialect", "prefilled"))
    for size in (32, 16, 8, 4, 2):
        for start in range(0, c.results - size, size) if c.results > _FEW_RESULTS else ():
            kept = [n for n in range(c.results) if not start <= n < start + size]
            yield _with_results(c, kept, "attr:1")
    for name in ("folds", "traits", "materializer", "used", "wide"):
        yield from ({name: rest} for rest in _without_one(getattr(c, name)))
    for n, trait in enumerate(c.traits):
        yield _as_fold(trait) | {"traits": c.traits[:n] + c.traits[n + 1 :]}
    if c.fallback:
        yield _as_fold(c.fallback) | {"fallback": None}
        yield {"traits": (*c.traits, c.fallback), "fallback": None}
    if c.traits or c.fallback:
        steps = tuple(step for script in c.scripts.values() for step in script.steps)
        steps = tuple(sorted(filter(Step().__ne__, steps), key=lambda step: bool(step.slots)))
        for merged in (steps, *[(Step(step.slots, in_place=True),) for step in steps]):
            yield _as_fold(Script(steps=merged)) | {"traits": (), "fallback": None}
    for n in reversed(range(c.results)):
        kept = [m for m in range(c.results) if m != n]
        yield _with_results(c, kept, "attr:1")
        extended = replace(c, operands=(*c.operands, "arg"))
        yield _with_results(extended, kept, f"operand:{len(c.operands)}")
    mirrored = _with_results(c, list(reversed(range(c.results))), "")
    if repr((mirrored["folds"], mirrored["traits"])) > repr((c.folds, c.traits)):
        yield mirrored
    for n in range(len(c.operands)):
        rest = c.operands[:n], c.operands[n + 1 :]
        kept = [m for m in range(len(c.operands)) if m != n]
        yield _with_slots(c, _renumbering("operand", kept, "attr:1")) | {
            "operands": rest[0] + rest[1]
        }
        yield {"operands": (*rest[0], "arg", *rest[1])}
    for name in ("folds", "traits"):
        scripts = getattr(c, name)
        for n, script in enumerate(scripts):
            for simpler in _simpler_scripts(script, c):
                changes: dict[str, Any] = {name: (*scripts[:n], simpler, *scripts[n + 1 :])}
                yield changes
                yield changes | {"one_result": False}
    if c.fallback:
        yield from ({"fallback": simpler} for simpler in _simpler_scripts(c.fallback, c))


def _as_fold(script: Script) -> dict[str, Any]:
    return {"folds": (script,), "one_result": script.form is Form.SINGLE}


def _without_one(items: tuple[_T, ...]) -> Iterator[tuple[_T, ...]]:
    return (items[:n] + items[n + 1 :] for n in range(len(items)))


def _renumbering(kind: str, kept: list[int], placeholder: str) -> Callable[[str], str]:
    def renumber(label: str) -> str:
        name, _, index = label.partition(":")
        if not name.startswith(kind):
            return label
        return f"{name}:{kept.index(int(index))}" if int(index) in kept else placeholder

    return renumber


def _with_slots(
    c: FoldConfiguration, rename: Callable[[str], str], kept: list[int] | None = None
) -> dict[str, Any]:
    def edited(slots: tuple[str, ...]) -> tuple[str, ...]:
        count = len(slots)
        order = range(count) if kept is None else [*kept, *range(c.results, count)]
        return tuple(rename(slots[n]) for n in order if n < count)

    return _with_steps(c, edited)


def _with_steps(
    c: FoldConfiguration, edit: Callable[[tuple[str, ...]], tuple[str, ...]]
) -> dict[str, Any]:
    def script(old: Script) -> Script:
        return Script(old.form, tuple(replace(step, slots=edit(step.slots)) for step in old.steps))

    return {
        "folds": tuple(map(script, c.folds)),
        "traits": tuple(map(script, c.traits)),
        "fallback": c.fallback and script(c.fallback),
    }


def _with_results(c: FoldConfiguration, kept: list[int], placeholder: str) -> dict[str, Any]:
    """Only these results, in this order. `placeholder` fills the slots that named any other."""
    return _with_slots(c, _renumbering("result", kept, placeholder), kept) | {
        "results": len(kept),
        "used": tuple(n for n, old in enumerate(kept) if old in c.used),
        "wide": tuple(n for n, old in enumerate(kept) if old in c.wide),
        "operands": tuple(map(_renumbering("result", kept, "arg"), c.operands)),
    }


def _simpler_scripts(script: Script, c: FoldConfiguration) -> Iterator[Script]:
    steps = script.steps
    yield from (Script(script.form, rest) for rest in _without_one(steps))
    yield Script(Form.RESULTS, steps)
    if len(steps) > 1:
        yield Script(script.form, (replace(steps[1], in_place=True), *steps[2:]))
    for n, step in enumerate(steps):
        for simpler in _simpler_steps(step, c):
            yield Script(script.form, (*steps[:n], simpler, *steps[n + 1 :]))


def _simpler_steps(step: Step, c: FoldConfiguration) -> Iterator[Step]:
    if step.slots:
        yield Step(in_place=True, times=step.times)
    yield from (replace(step, times=n) for n in (1, step.times // 2, step.times - 1) if n)
    yield replace(step, in_place=False, rotates=False)
    yield replace(step, rotates=False, fails=False)
    constants = [f"attr:{text[6:]}" for text in c.operands if text.startswith("const")]
    ranked = ["attr:1", "keep", *[f"result:{n}" for n in range(min(c.results, _FEW_RESULTS))]]
    if len(step.slots) > _FEW_RESULTS:
        for plain in ranked[: 2 if set(step.slots[:-1]) - set(ranked[:2]) else 1]:
            yield replace(step, slots=(*[plain] * len(step.slots[1:]), step.slots[-1]))
    for n, slot in enumerate(step.slots):
        options = ranked[: ranked.index(slot)] if slot in ranked else ranked
        for simpler in options + constants * slot.startswith("operand_attr"):
            yield replace(step, slots=(*step.slots[:n], simpler, *step.slots[n + 1 :]))
