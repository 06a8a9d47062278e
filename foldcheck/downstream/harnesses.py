"""Harnesses whose judge borrows the meanings that foldcheck lacks."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from foldcheck.downstream.lowering import Lowering, has_meaning
from foldcheck.downstream.own_values import tied_to_own_values
from foldcheck.engines import make_engine
from foldcheck.engines.opt.binary import newest_mlir_opt
from foldcheck.engines.pipelines import PLAIN_PASSES, passes_in
from foldcheck.engines.saved_pipelines import safe_pipeline
from foldcheck.engines.text_engine import TextEngine, as_text_engine
from foldcheck.errors import FoldcheckError
from foldcheck.findings.finding import placeholder
from foldcheck.findings.trials import Harness, Judge
from foldcheck.ir import Operation, Program, Type
from foldcheck.ir.declarations import type_name
from foldcheck.ir.retyping import change_types
from foldcheck.oracles.kernel.verdict import proved_if_unchanged, unchanged
from foldcheck.protocol.engine import Capability, Engine, Failure
from foldcheck.verdicts import Judgement, Verdict


def with_borrowed_meanings(harness: Harness, lowering: str | None = None) -> Harness:
    """From the user's lowering, and after that from xDSL's interpreter. Written ones come first."""
    engine = harness.engine
    if lowering:
        lowerer = Lowering(_lowering_engine(engine, lowering))
        judge = partial(_judge_lowered, harness.judge, lowerer)
        if shared := _shared_passes(engine, lowerer.engine):
            judge = partial(_unless_circular, judge, lowerer, shared)
        harness = harness._replace(judge=judge, prepare=partial(_prepare, lowerer))
    if Capability.INTERPRETER in engine.capabilities and (text_engine := as_text_engine(engine)):
        harness = harness._replace(judge=partial(_judge_interpreted, harness.judge, text_engine))
    return harness


def safe_lowering(flags: str, spec: str) -> str:
    """`flags`, which a file names, if they are harmless passes of the engine that would lower."""
    lowerer = _lowerer(make_engine(spec))
    with _about_lowering():
        return safe_pipeline(flags, lowerer)


def _lowerer(tested: Engine) -> str:
    """The engine under test if it has passes, and else the newest `mlir-opt`."""
    name = tested.name if Capability.TEXT in tested.capabilities else newest_mlir_opt()
    if name is None:
        raise FoldcheckError("--lowering needs an engine with passes; name one with --engine")
    return name


@contextmanager
def _about_lowering() -> Iterator[None]:
    try:
        yield
    except FoldcheckError as error:
        raise FoldcheckError(str(error).replace("--pipeline", "--lowering")) from None


def _lowering_engine(tested: Engine, flags: str) -> TextEngine:
    lowerer = _lowerer(tested)
    # Wrong flags are to be told now, and not as the reason for every verdict.
    with _about_lowering():
        engine = as_text_engine(make_engine(lowerer, flags))
        assert engine
        engine.fold_with([placeholder("f")], engine.flags)
    return engine


def _shared_passes(tested: Engine, lowerer: TextEngine) -> list[str]:
    """Those that are both under test and in the lowering, and do more than tidy up."""
    own = as_text_engine(tested)
    shared = set(passes_in(own.flags if own else ())) & set(passes_in(lowerer.flags))
    return sorted(shared - PLAIN_PASSES - {"inline", "reconcile-unrealized-casts"})


def _unless_circular(
    judge: Judge, lowering: Lowering, shared: Sequence[str], before: Program, after: Program
) -> Judgement:
    """A pass always agrees with the meaning that it lends, so only a finding says anything."""
    judgement = judge(before, after)
    if judgement.verdict not in (Verdict.PROVED, Verdict.TESTED):
        return judgement
    gone = _op_names(before) - _op_names(after)
    if not (names := sorted(lowering.composed(before).lowered & gone.keys())):
        return judgement
    reason = (
        f"{names[0]} takes its meaning from {', '.join(shared)}, which is under test; "
        "declare its meaning, or give --lowering other passes"
    )
    return Judgement(Verdict.UNSUPPORTED, reason, blocker=reason)


def _op_names(program: Program) -> Counter[str]:
    return Counter(op.name for top in program.top_level() for op in top.walk())


def _prepare(lowering: Lowering, pairs: Sequence[tuple[Program | None, Program | Failure]]) -> None:
    changed = [(a, b) for a, b in pairs if a and isinstance(b, Program) and not a.same_as(b)]
    lowering.prepare(program for pair in changed for program in pair)


def _judge_lowered(judge: Judge, lowering: Lowering, before: Program, after: Program) -> Judgement:
    if same := unchanged(before, after):
        return same
    judgement = _judge_composed(judge, lowering, before, after)
    if judgement.verdict is not Verdict.WRONG:
        return judgement
    carried = lowering.composed(before).carriers | lowering.composed(after).carriers
    undeclared = {type.element for type, _ in carried if type_name(type.element)}
    if not undeclared:
        return judgement
    names = ", ".join(sorted({f"!{type_name(type)}" for type in undeclared}))
    advice = "declare its storage and valid values in a CustomType, in a file for --dialect"
    if tied := tied_to_own_values(before, undeclared, lowering.is_closed):
        judgement = _judge_composed(judge, lowering, tied, after)
    if judgement.verdict is Verdict.WRONG and (shown := judgement.counterexample):
        note = f"this takes the constants of {names} to be valid; if they are not, {advice}"
        return judgement._replace(counterexample=shown._replace(notes=(*shown.notes, note)))
    reason = f"the two differ, but perhaps only on bits that are no value of {names}; {advice}"
    return Judgement(Verdict.UNSUPPORTED, reason, blocker=reason)


def _judge_composed(judge: Judge, lowering: Lowering, before: Program, after: Program) -> Judgement:
    lowering.prepare([before, after])
    first, second = lowering.composed(before), lowering.composed(after)
    carriers = dict(sorted(first.carriers | second.carriers, key=str))
    try:
        if len(carriers) < len(first.carriers | second.carriers):
            raise FoldcheckError("the lowering turns one type into several; stop it earlier")
        sides = [with_carriers(side.program, carriers, side.steps) for side in (first, second)]
    except FoldcheckError as refusal:
        plain = judge(before, after)
        is_judged = plain.verdict is not Verdict.UNSUPPORTED
        return plain if is_judged else Judgement(Verdict.UNSUPPORTED, str(refusal))
    judgement = judge(*sides)
    left, lowered = first.left | second.left, first.lowered | second.lowered
    judgement = proved_if_unchanged(judgement)
    if judgement.verdict is Verdict.UNSUPPORTED and left and judgement.op in (None, *left):
        # A constant such as a shape stays only because the op that uses it does.
        blocker = min(left, key=lambda name: ("const" in name, name != judgement.op, name))
        # The summary ranks blockers, and the op's name alone would not say what to do.
        return judgement._replace(reason=left[blocker], blocker=left[blocker])
    if judgement.counterexample and lowered:
        note = (
            f"the fold and the lowering of {', '.join(sorted(lowered))} disagree: "
            "either may be at fault"
        )
        shown = judgement.counterexample
        return judgement._replace(
            reason=note, counterexample=shown._replace(notes=(*shown.notes, note))
        )
    return judgement


def with_carriers(
    program: Program, carriers: Mapping[Type, Type], steps: Collection[Operation] = ()
) -> Program:
    """`program`, with the builtin type that carries its values in the place of each other type.

    An op with a meaning would mean something else on another builtin type, so that is refused. The
    `steps` of a lowering were made for operands that are carried.
    """
    if not carriers:
        return program
    builtin = {type for type in carriers if not type.element.text.startswith("!")}
    for top in program.tops if builtin else ():
        for op in (op for block in top.blocks() for op in block.operations[:-1]):
            values = op.results if op in steps else (*op.operands, *op.results)
            clash = next((value.type for value in values if value.type in builtin), None)
            if clash and has_meaning(op):
                raise FoldcheckError(
                    f"{clash} is carried as {carriers[clash]}, and {op.name} has a meaning on it"
                )
    program = program.clone()
    for function in program.tops:
        change_types(function, lambda type: carriers.get(type, type))
    return program


def _judge_interpreted(
    judge: Judge, engine: TextEngine, before: Program, after: Program
) -> Judgement:
    judgement = judge(before, after)
    if judgement.verdict is not Verdict.UNSUPPORTED or not judgement.op:
        return judgement
    from foldcheck.downstream.interpreted import judge_by_interpreter

    return judge_by_interpreter(engine, before, after) or judgement
