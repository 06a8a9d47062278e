"""A finding as a program that prints other values under `mlir-runner` once the pass has run.

The program may come from anyone, so it is never run here. foldcheck's interpreter says what it must
print, and `mlir-opt` that it can be lowered.
"""

import re
import shutil
from collections.abc import Sequence
from contextlib import suppress

from foldcheck.api.exports.case import Case, as_public
from foldcheck.api.exports.differences import find_difference, observed_on
from foldcheck.api.exports.printing import functions_in, printed
from foldcheck.api.exports.prints import Printer
from foldcheck.api.exports.quoting import INPUT, comment, inert, run_lines
from foldcheck.downstream.harnesses import with_carriers
from foldcheck.downstream.lowering import Lowering
from foldcheck.engines import make_engine
from foldcheck.engines.native.driver import Body, renamed, unfoldable, with_masks_as_bytes
from foldcheck.engines.native.tools import FROM_TOSA, LOWERING, PASSES, runner_command
from foldcheck.engines.opt.engine import OptEngine, as_opt_engine, opt_engine
from foldcheck.engines.opt.tracing import GENERIC
from foldcheck.engines.pipelines import FOLDS_ONLY, PIPE, passes_in, stages_of
from foldcheck.engines.saved_pipelines import safe_pipeline
from foldcheck.engines.text_engine import unwrapped
from foldcheck.errors import Unsupported
from foldcheck.ir import (
    UNIT,
    MemRefType,
    Operation,
    Program,
    TensorType,
    VectorType,
)
from foldcheck.ir.modules import MODULES
from foldcheck.ir.operations import defined_values
from foldcheck.ir.symbols import is_declaration
from foldcheck.report import explanation
from foldcheck.semantics import registry
from foldcheck.verdicts import OVERLAPS, Symptom, Verdict

_PASSES = {
    f"--pass-pipeline=builtin.module({FROM_TOSA})": r"tosa\.",
    "--convert-spirv-to-llvm": r"spirv\.",
    **{
        flag + " allow-return-allocs-from-loops" * ("bufferize" in flag): needing
        for flag, needing in PASSES.items()
    },
}
_NOT_LLVM = re.compile(r'"(?!llvm\.|builtin\.module)([\w.]+)"\(')
_OTHER_FORMS = "try --as lit or --as issue"
_SUBJECT, _REFERENCE = "f", "reference"


def runner_text(case: Case, engines: Sequence[str]) -> str:
    try:
        return _Export(case, engines[0] if engines else None).text()
    except Unsupported as obstacle:
        raise case.error(f"mlir-runner cannot show this: {obstacle}; {_OTHER_FORMS}") from None


class _Export:
    def __init__(self, case: Case, spec: str | None) -> None:
        finding, self.case = case.finding, case
        self._lowerings: dict[tuple[str, ...], list[str]] = {}
        if finding.kind is not Verdict.WRONG or not finding.after:
            raise Unsupported(f"its verdict is {finding.kind}, so there is no output to run")
        self.lowerer, self.runner = _tools(case)
        self.faulty, after = None if case.is_compared else case.own, finding.after
        if spec and not case.is_compared:
            trial = case.on(spec)
            if trial.verdict is not Verdict.WRONG or not trial.after:
                raise case.error(
                    f"the verdict on {spec} is {trial.verdict}; name a build that has the fault"
                )
            self.faulty, after = as_opt_engine(make_engine(spec)), trial.after
        sides = [finding.before, after]
        ops = [op for side in sides for op in side.function.walk()]
        is_known = all(registry.lookup(op.name) for op in ops)
        if not is_known and (case.setup.lowering or finding.lowering):
            sides, self.faulty = self._lowered(sides), None
        self.before, self.after = map(self._plain, sides)
        if self.before.type is not self.after.type:
            raise Unsupported("the output has another signature")
        found = find_difference(self.before, self.after, finding.counterexample.inputs)
        if found is None:
            raise Unsupported(_why_hidden(case))
        self.arguments, observed = found
        declared = filter(None, (registry.lookup(op.name) for op in self.before.function.walk()))
        self.printer = Printer(observed, is_exact=all(each.can_prove for each in declared))

    def _lowered(self, sides: Sequence[Program]) -> list[Program]:
        """Op by op, as the judge takes them: a lowering of the whole would fold it."""
        case, name = self.case, (self.faulty or self.lowerer).name
        flags = case.setup.lowering or safe_pipeline(case.finding.lowering or "", name)
        lowering = Lowering(opt_engine(name, flags))
        lowering.prepare(sides)
        composed = [*map(lowering.composed, sides)]
        carriers = dict(pair for side in composed for pair in side.carriers)
        return [with_carriers(side.program, carriers, side.steps) for side in composed]

    def _plain(self, program: Program) -> Program:
        """One that `main` can call, with nothing in it that the interpreter cannot follow."""
        program = as_public(program)
        for name, symbol in program.symbols.items():
            if is_declaration(symbol):
                raise Unsupported(f"it uses @{name}, which has no body")
        for top in program.tops:
            for op in top.walk():
                if not registry.lookup(op.name) or op.name == "vector.print":
                    raise Unsupported(f"it holds {op.name}, whose effect is not a value")
                if _packs_bits(op):
                    raise Unsupported(f"LLVM packs the lanes of {op.name} closer than memory does")
            for value in defined_values(top):
                if any(getattr(value.type, "scalable", ())):
                    raise Unsupported("it has a scalable vector, which most machines cannot run")
        if program.function.name != "func.func":
            raise Unsupported("only a func.func can be called")
        own = program.function.attributes
        program.function.attributes = {key: own[key] for key in own if key != MODULES}
        return with_masks_as_bytes(program)

    def text(self) -> str:
        """With the pass in its RUN line if that can be done, and else with the saved output."""
        case, finding = self.case, self.case.finding
        reference, lines = self._reference(), comment(explanation.title(finding))
        source = self._source(self.before, reference)
        # A mended pass may leave the input as it is, which must then be lowered too.
        lowering = self._after_the_pass(source, self._lowering(source) if reference else ())
        if reference:
            lines += comment(
                f"@{_REFERENCE} is the input, with its values hidden from the folds of the "
                "lowering. This passes:"
            )
        else:
            lines += comment(
                "The lowering cannot run the input as it is, so the right values are those of "
                "foldcheck's interpreter."
            )
        if lowering and self.faulty:
            start = case.commands(self.faulty.name, INPUT)
            said = f"@{_SUBJECT} is the input. This fails until the fault is mended:"
        else:
            source = self._source(self.after, reference)
            start, lowering = [], self._lowering(source)
            maker = "was compared" if case.is_compared else f"{finding.engine} made of it"
            said = f"@{_SUBJECT} is the output that {maker}. This fails:"
        if reference:
            lines += self._run([], self._lowering(source), "expected")
        lines += [*comment(said), *self._run(start, lowering, "main")]
        return "\n".join([*lines, "", *self.printer.checks(), "", inert(source), ""])

    def _run(self, start: list[list[str]], lowering: Sequence[str], entry: str) -> list[str]:
        lower = [[self.lowerer.name, *stage] for stage in stages_of(lowering)]
        lower[0][1:1] = [] if start else [INPUT]
        check = [_file_check(self.lowerer), INPUT]
        return run_lines([*start, *lower, [*self.runner, "-e", entry], check])

    def _reference(self) -> Program | None:
        """The input in a form that the lowering gets right, as far as can be told unrun."""
        for hides_constants in (True, False):
            reference = unfoldable(self.before, hides_constants=hides_constants)
            with suppress(Unsupported):
                (folded,) = self.lowerer.fold_with([reference], FOLDS_ONLY)
                if not isinstance(folded, Program):
                    continue
                seen = observed_on(self.before, folded, self.arguments)
                passes = passes_in(self._lowering(self._source(self.before, reference)))
                is_circular = {*passes} & {*passes_in(self.case.flags)} and (
                    self.case.on(self.lowerer.name).verdict is not Verdict.PROVED
                )
                if seen and not is_circular and not any(each.differs for each in seen):
                    return reference
        return None

    def _source(self, subject: Program, reference: Program | None) -> str:
        programs = [renamed(subject, _SUBJECT)]
        if "inline" in passes_in(self.case.flags):
            function = programs[0].function
            function.attributes = {**function.attributes, "no_inline": UNIT}
        main = self._entry(_SUBJECT)
        entries = [*main.globals, main.function("@main()")]
        if reference:
            programs.append(renamed(reference, _REFERENCE))
            entries.append(self._entry(_REFERENCE).function("@expected()"))
        if (functions := printed(self.lowerer, "".join(map(str, programs)))) is None:
            raise Unsupported(f"{self.lowerer.name} cannot read it")
        return "\n\n".join([unwrapped(functions).rstrip(), *entries, ""])

    def _entry(self, callee: str) -> Body:
        """The callee is public and is called, so a pass knows nothing of its arguments."""
        body, type = Body(), self.before.type
        given = [body.constant(*row) for row in zip(self.arguments, type.inputs, strict=True)]
        self.printer.print(body, type, given, body.call(callee, given, type))
        return body

    def _lowering(self, source: str, also: Sequence[str] = ()) -> list[str]:
        """Only the passes that it needs, since each may fold, and so repeat the fault."""
        if (key := (source, *also)) not in self._lowerings:
            self._lowerings[key] = self._passes_for(source, also)
        return self._lowerings[key]

    def _passes_for(self, source: str, also: Sequence[str]) -> list[str]:
        text: str | None = source
        flags = []
        for flag, needing in _PASSES.items():
            if text and (flag in also or re.search(needing, text)):
                flags += [flag, PIPE] if flag.startswith("--pass-pipeline") else [flag]
                text = printed(self.lowerer, text, [flag, GENERIC])
        left = _NOT_LLVM.search(text) if text else None
        if left or not text:
            what = left[1] if left else "it"
            raise Unsupported(f"{self.lowerer.name} cannot lower {what} to the LLVM dialect")
        return flags

    def _after_the_pass(self, source: str, also: Sequence[str]) -> list[str] | None:
        """The lowering of what the faulty build makes of `source`, if that has the same fault."""
        faulty, case = self.faulty, self.case
        if not faulty:
            return None
        if not (case.setup.pipeline or all(map(faulty.is_pass, passes_in(case.flags)))):
            return None
        output = printed(faulty, source, case.flags)
        functions = {x.name: x for x in functions_in(self.lowerer, output)} if output else {}
        if output and "main" in functions and _SUBJECT in functions["main"].symbols:
            with suppress(Unsupported):
                again = observed_on(self.before, self._plain(functions[_SUBJECT]), self.arguments)
                if {*again} >= {*self.printer.observed}:
                    return self._lowering(output, also)
        return None


def _tools(case: Case) -> tuple[OptEngine, list[str]]:
    """The newest `mlir-opt` that has the passes, and its runner."""
    for engine in reversed(case.stock):
        runner = runner_command(engine.name.replace("opt", "runner"))
        if runner and all(map(engine.is_pass, passes_in(LOWERING))):
            return engine, runner
    raise case.error(
        "--as runner needs a recent mlir-opt and its mlir-runner on PATH; install MLIR's tools "
        "(on Debian, mlir-22-tools and libmlir-22-dev)"
    )


def _file_check(lowerer: OptEngine) -> str:
    name = lowerer.name.replace("mlir-opt", "FileCheck")
    return name if shutil.which(name) else "FileCheck"


def _packs_bits(op: Operation) -> bool:
    """Whether it moves a vector to or from memory, with lanes that are no whole bytes."""
    types = [value.type for value in (*op.operands, *op.results)]
    stored = {x.element for x in types if isinstance(x, MemRefType | TensorType)}
    return any(
        isinstance(x, VectorType)
        and x.element in stored
        and getattr(x.element, "width", 8) % 8
        and x.shape[-1:] not in ((), (1,))
        for x in types
    )


def _why_hidden(case: Case) -> str:
    example = case.finding.trial.judgement.counterexample
    symptom = example and example.symptom
    if symptom is Symptom.UNDEFINED:
        return "the output has undefined behaviour, which need not show in any value"
    if symptom is Symptom.POISON:
        return "the output is poison, which a machine runs as some ordinary value"
    if example and any(OVERLAPS in note for note in example.notes):
        return "it needs arguments that overlap"
    if example and any(Symptom.POISON in text for text in example.inputs):
        return "it needs poison in an argument"
    if any(x.element.text.startswith("!") for x in case.finding.before.type.results):
        return "a result has a type that cannot be printed"
    notes = example.notes[:1] if example else ()
    return "; ".join(["no result or argument differs on plain buffers at 64 bits", *notes])
