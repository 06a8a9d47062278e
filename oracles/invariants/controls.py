"""Control experiments: the same configuration with one ingredient fewer.

An engine that gets a dispatch wrong also gets `try_fold` wrong. So a rule is blamed only once the
engine has passed the controls, which need every rule beneath it and not the rule itself.
"""

from collections.abc import Iterator
from dataclasses import replace
from operator import eq

from foldcheck.oracles.invariants.requirements import BOUND, Dispatch, Reply, Requirements, chained
from foldcheck.protocol.configurations import Entry, FoldConfiguration, Script, Step
from foldcheck.protocol.fold_engine import Form


def controls(required: Requirements) -> Iterator[FoldConfiguration]:
    configuration = required.configuration
    if required.scripts != configuration.scripts:
        yield _with(configuration, required.scripts)
        yield replace(configuration, entry=Entry.FOLD, prefilled=False)
    elif configuration.entry is Entry.FOLD:
        if required.dispatches:
            yield from _for_dispatch(configuration, required.dispatches[0])
    elif configuration.entry is Entry.LEGACY_FOLD:
        yield replace(configuration, entry=Entry.FOLD)
    elif configuration.entry is Entry.TRY_FOLD:
        yield from _for_try_fold(required)
    else:
        yield replace(configuration, entry=Entry.TRY_FOLD, prefilled=False)
        if configuration.entry is not Entry.MATERIALIZE:
            every_result = replace(configuration, entry=Entry.MATERIALIZE, prefilled=False)
            yield every_result
            slots = enumerate(required.folded.slots)
            live = Step(tuple(slot if required.is_wanted(n) else "keep" for n, slot in slots))
            yield _with(every_result, {"fold": Script(steps=(live,))})
        elif required.replaces_dead_result:
            yield replace(configuration, used=tuple(range(configuration.results)))
        elif configuration.no_dialect:
            texts = {slot[5:] for slot in required.folded.slots if slot.startswith("attr:")}
            refusals = tuple((text, "refuse") for text in sorted(texts))
            yield replace(configuration, no_dialect=False, materializer=refusals)


def _for_try_fold(required: Requirements) -> Iterator[FoldConfiguration]:
    configuration = required.configuration
    yield replace(configuration, entry=Entry.FOLD)
    yield from dict.fromkeys(_alone(configuration, each) for each in required.dispatches[1:])
    if len(required.dispatches) > 2:
        for steps in (1, BOUND - 1, BOUND):
            chain = Script(steps=(Step(in_place=True, times=steps),))
            control = FoldConfiguration(folds=(chain,), entry=Entry.TRY_FOLD)
            if control == configuration:
                return
            yield control


def _alone(configuration: FoldConfiguration, dispatch: Dispatch) -> FoldConfiguration:
    """One dispatch from the middle of a `try_fold`."""
    scripts = {
        name: Script(script.form, (replace(dispatch.steps[name], times=1),))
        for name, script in configuration.scripts.items()
        if name in dispatch.steps
    }
    return _with(replace(configuration, entry=Entry.FOLD, operands=dispatch.operands), scripts)


def _with(configuration: FoldConfiguration, scripts: dict[str, Script]) -> FoldConfiguration:
    folds = tuple(script for name, script in scripts.items() if name.startswith("fold"))
    return replace(
        configuration,
        one_result=configuration.results == 1 and any(s.form is Form.SINGLE for s in folds),
        folds=folds,
        traits=tuple(script for name, script in scripts.items() if name.startswith("trait")),
        fallback=scripts.get("fallback"),
    )


def _for_dispatch(
    configuration: FoldConfiguration, dispatch: Dispatch
) -> Iterator[FoldConfiguration]:
    scripts = configuration.scripts
    yield replace(configuration, constant=False)
    if len(scripts) == 1:
        for reply in dispatch.replies:
            yield from _for_hook(configuration, reply)
        return
    for name, script in scripts.items():
        yield _with(configuration, {name: script})
    for reply in dispatch.replies:
        if reply.outcome != reply.normalized:
            undropped = Script(steps=(Step(in_place=reply.outcome.in_place),))
            yield _with(configuration, scripts | {reply.hook: undropped})


def _for_hook(configuration: FoldConfiguration, reply: Reply) -> Iterator[FoldConfiguration]:
    def as_op_fold(form: Form, step: Step) -> FoldConfiguration:
        return _with(configuration, {"fold": Script(form, (step,))})

    step, raw = reply.step, reply.raw
    own = [f"result:{n}" for n in range(len(raw))]
    if not reply.hook.startswith("fold"):
        yield as_op_fold(reply.form, step)
    if not configuration.results and not step.slots:
        yield replace(configuration, results=1)
    if reply.form is not Form.RESULTS and not chained(reply.normalized.slots):
        yield as_op_fold(Form.RESULTS, Step(*reply.normalized))
    if reply.form is Form.RESULTS and any(map(eq, raw, own)):
        filled = [own[n] if slot == "keep" else slot for n, slot in enumerate(raw)]
        yield as_op_fold(Form.VECTOR, Step(tuple(filled)))
    if any(operand.startswith("result") for operand in configuration.operands):
        operands = tuple("arg" if o.startswith("result") else o for o in configuration.operands)
        direct = Script(reply.form, (replace(step, slots=raw or step.slots, rotates=False),))
        yield replace(_with(configuration, {reply.hook: direct}), operands=operands)
    if raw and reply.hook == "fold:results":
        kept = tuple("keep" if slot == own[n] else slot for n, slot in enumerate(raw))
        if kept != raw:
            yield as_op_fold(Form.RESULTS, Step(kept, step.in_place))
        if step.in_place:
            yield as_op_fold(Form.RESULTS, Step(raw))
        if reply.outcome != reply.normalized and configuration.region != "graph":
            yield replace(configuration, region="graph")
