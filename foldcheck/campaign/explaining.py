"""Adds to a shrunk finding what each op gives on its witness, or that its input is undefined."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from foldcheck.campaign.harness import harness_for
from foldcheck.engines.processes import is_late
from foldcheck.findings.compact import sides
from foldcheck.findings.finding import Finding, Step
from foldcheck.findings.names import names_in
from foldcheck.ir import Block, Operation, Program, Value
from foldcheck.ir.program import symbol_name
from foldcheck.protocol.engine import Engine
from foldcheck.semantics.scenario import QUICK
from foldcheck.text import counted
from foldcheck.verdicts import Verdict

if TYPE_CHECKING:
    from foldcheck.oracles.refute.watching import Course

ALWAYS_UNDEFINED = "the input has undefined behaviour for all arguments"

_OR_ENDLESS = " on which it ends"
_MAX_STEPS = 24
_NEAR_A_MARK = 4


def explain(engine: Engine, findings: Sequence[Finding]) -> None:
    for finding in findings:
        # A finding stands without this, whatever goes wrong in it.
        with suppress(Exception):
            if finding.kind is Verdict.WRONG:
                _add_steps(engine, finding)
            elif finding.kind in (Verdict.CRASH, Verdict.INVALID) and _is_undefined(
                engine, finding.before
            ):
                finding.notes.append(ALWAYS_UNDEFINED + _OR_ENDLESS * _may_not_end(finding.before))


def _add_steps(engine: Engine, finding: Finding) -> None:
    """A witness is a table of terms, which no hit keeps. The judge finds the same one again."""
    from foldcheck.oracles.refute.watching import watching

    asked, example = finding.trial.judgement.asked, finding.trial.judgement.counterexample
    if not (asked and example and finding.after) or (asked.effort > QUICK and is_late()):
        return
    harness = harness_for(engine, asked.effort <= QUICK, asked.index_width, None, asked.assumptions)
    with watching() as courses:
        harness.judge(finding.before, finding.after)
    if both := courses.get(example):
        finding.steps_before, finding.steps_after = (
            _abridged([*_steps(course, text or "")])
            for course, text in zip(both, sides(finding), strict=True)
        )


def _steps(course: "Course", text: str) -> Iterator[Step]:
    program = course.program
    names = names_in(text, program)
    callees = {
        part: f" in @{symbol_name(top)}"
        for top in program.symbols.values()
        for part in (*top.walk(), *top.blocks())
    }
    for part, seen in course.seen.items():
        is_store = isinstance(part, Operation) and not part.results and bool(seen.text)
        if seen.begins or is_store or (part in names and part is not program.entry):
            name, where = names.get(part, ""), callees.get(part, "")
            if isinstance(part, Operation):
                yield Step(name, part.name + where, seen.text, seen.begins)
            else:
                yield Step(name + where, "", seen.text)


def _abridged(steps: list[Step]) -> tuple[Step, ...]:
    """Of a long run: what leads up to each mark, and its end."""
    if len(steps) <= _MAX_STEPS:
        return tuple(steps)
    marks = [n for n, step in enumerate(steps) if step.begins]
    near = [
        n - back for n in (*marks[-1:], *marks[:2]) for back in range(_NEAR_A_MARK) if back <= n
    ]
    wanted = [*dict.fromkeys([*near, *reversed(range(len(steps)))])][:_MAX_STEPS]
    kept, start = [], 0
    for number in sorted(wanted):
        if number > start:
            kept.append(Step("", f"... {counted(number - start, 'more op')}", ""))
        kept.append(steps[number])
        start = number + 1
    return tuple(kept)


def _is_undefined(engine: Engine, program: Program) -> bool:
    """Only such a function may be replaced by one that is undefined at once."""
    function = program.function
    body = Block([Value(x.type) for x in program.entry.arguments], [Operation("ub.unreachable")])
    nothing = Operation(
        function.name, (), (), function.attributes, [[body]], (), function.properties
    )
    judgement = harness_for(engine, quick=True).judge(program, Program(nothing, program.symbols))
    return judgement.verdict is Verdict.PROVED


def _may_not_end(program: Program) -> bool:
    """A loop with no end and no event may be replaced in the same way."""
    return any(op.successors or op.name.endswith(".while") for op in program.walk())
