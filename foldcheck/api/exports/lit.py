"""A finding as a regression test, which fails on the build that has the fault."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from foldcheck.api.exports import checks
from foldcheck.api.exports.case import Case, as_public
from foldcheck.api.exports.printing import UNREGISTERED, functions_in, printed
from foldcheck.api.exports.quoting import INPUT, comment, inert, quoted_lines, run_lines
from foldcheck.campaign.ledger import is_built_in
from foldcheck.engines import make_engine
from foldcheck.engines.opt.engine import OptEngine, as_opt_engine
from foldcheck.engines.pipelines import PLAIN_PASSES, passes_in
from foldcheck.engines.text_engine import as_text_engine, unwrapped
from foldcheck.errors import FoldcheckError
from foldcheck.findings import saved
from foldcheck.ir import Program
from foldcheck.oracles.invariants import lit as scripted
from foldcheck.protocol.cases import configuration_in, earlier_in
from foldcheck.protocol.engine import Engine
from foldcheck.report import explanation
from foldcheck.verdicts import Verdict

_SECONDS_FOR_A_HANG = "10"
_MAX_QUOTED_LINES = 20


def lit_text(case: Case, engines: Sequence[str]) -> str:
    finding = case.finding
    fixed = _Fixed(case, engines[0]) if engines else None
    if configuration_in(finding.before):
        return _of_a_configuration(case)
    source, remark = _source(case, fixed.opt if fixed else None)
    wrong = _wrong_output(case, source)
    if finding.kind is Verdict.VIOLATION and not wrong:
        return _replayed(case)
    right = fixed.output(source) if fixed else None
    if right and right == wrong:
        raise case.error(f"{engines[0]} prints the same output, so no test can tell the two apart")
    lines = [*run_lines(_commands(case, source)), ""]
    for sentence in [explanation.title(finding), *explanation.sentences(finding), remark]:
        lines += comment(sentence) if sentence else []
    if not case.flags and case.is_compared:
        lines += comment("Add the pass that made the wrong output to the RUN line.")
    if right:
        lines += ["", *checks.is_just(right, wrong)]
    elif wrong:
        if wrong.count("\n") <= _MAX_QUOTED_LINES:
            lines += ["//", *comment("Any output passes but this one:"), *quoted_lines(wrong)]
        lines += ["", *checks.is_not(wrong, _as_printed(case, source), finding.before.name)]
    else:
        lines += ["", *_comes_out(case, source)]
    return "\n".join([*lines, inert(source), ""])


def _comes_out(case: Case, source: str) -> list[str]:
    """Output is also invalid if a plain pass hides the function, or changes its signature."""
    finding, name = case.finding, case.finding.before.name
    if finding.is_text_only:
        return ["// CHECK: {{.}}"]
    heads = [line for line in source.split("\n") if f" @{name}(" in line and line.endswith("{")]
    if heads and finding.kind is Verdict.INVALID and {*passes_in(case.flags)} <= PLAIN_PASSES:
        return checks.is_just(heads[0].strip(), None)
    return [checks.label(name)]


class _Fixed:
    """A build that the user says has the fix, once the judge agrees."""

    def __init__(self, case: Case, spec: str) -> None:
        self.case, self.engine = case, make_engine(spec)
        self.opt = as_opt_engine(self.engine)
        self.trial = case.on(spec)
        verdict, reason = self.trial.verdict, self.trial.reason
        old, new = case.finding.after, self.trial.after
        if verdict.is_finding and old and new and not old.same_as(new):
            raise case.error(
                f"{spec} gives another output, which is wrong too; leave --engine out, for a test "
                "of this finding's output alone"
            )
        if verdict.is_finding:
            raise case.error(f"{spec} has no fix: its verdict is {verdict}; name a build that has")
        # An engine that gives valid output has mended a crash, whatever that output means.
        if (
            not verdict.is_judged
            and verdict is not Verdict.UNCHANGED
            and (case.finding.kind is Verdict.WRONG or not self.trial.after)
        ):
            raise case.error(
                f"cannot tell whether {spec} has the fix: its verdict is {verdict} ({reason}); "
                "leave --engine out"
            )

    def output(self, source: str) -> str | None:
        """`None` where there is no judged output that a test may ask for."""
        after = self.trial.after
        if not after or self.trial.verdict is Verdict.UNSUPPORTED or self.case.finding.is_text_only:
            return None
        if not self.opt:
            return _shown(self.case, as_public(after), self.engine)
        if (text := printed(self.opt, source, self.case.flags)) is None:
            raise self.case.error(f"{self.opt.name} fails on the test; leave --engine out")
        return unwrapped(text)


def _commands(case: Case, source: str) -> list[list[str]]:
    kind, more = case.finding.kind, [UNREGISTERED] * case.has_unregistered(source)
    commands = case.commands(case.tool, INPUT, *more)
    if kind is Verdict.HANG:
        commands = [["timeout", _SECONDS_FOR_A_HANG, *words] for words in commands]
    if kind is Verdict.INVALID:
        # Some output passes the verifier, and cannot be read back.
        commands.append([case.tool, *more])
    return [*commands, ["FileCheck", INPUT]]


def _shown(case: Case, program: Program, engine: Engine | None = None) -> str:
    """In the custom syntax of `engine`, or else of the `mlir-opt` that would run the test."""
    for printer in filter(None, (engine, case.own, case.newest)):
        if as_text_engine(printer) and (text := printer.show([program])[0]):
            return text
    raise case.error("no mlir-opt on PATH can print it; install MLIR's tools")


def _as_printed(case: Case, source: str) -> str:
    return unwrapped(text) if case.own and (text := printed(case.own, source)) else source


def _source(case: Case, fixed: OptEngine | None) -> tuple[str, str | None]:
    """The input, in a syntax that its own release and the fixed or newest one both read.

    Where there is none, a remark says so. A test must then pass on a fix that the user has named.
    """
    finding = case.finding
    if finding.is_text_only:
        return finding.source or "", None
    script = saved.script_of(finding)
    readers = [*dict.fromkeys(filter(None, (case.own, fixed or (case.own and case.newest))))]
    texts = (text + script for text in _spellings(case, readers))
    if not readers:
        return next(texts), None
    meant = {reader: functions_in(reader, reader.source(case.public))[:1] for reader in readers}

    def reads(reader: OptEngine, text: str) -> bool:
        # An older release may drop an attribute that it lacks, or keep it with no meaning.
        pairs = zip(meant[reader], functions_in(reader, text), strict=False)
        return any(a.same_as(b) for a, b in pairs)

    needed, fallback = fixed or readers[0], None
    for text in texts:
        if reads(needed, text):
            fallback = fallback or text
            if all(reads(reader, text) for reader in readers if reader is not needed):
                return text, None
    if fallback is None and fixed:
        raise case.error(f"{fixed.name} cannot read the input; leave --engine out")
    if fallback is None:
        # A build of the user's own may have ops that the one on PATH lacks.
        return next(_spellings(case, ())) + script, None
    (other,) = [reader for reader in readers if reader is not needed]
    return fallback, f"MLIR {other.release.major} spells this input in another way."


def _spellings(case: Case, readers: Sequence[OptEngine]) -> Iterator[str]:
    """Custom syntax first."""
    finding, program = case.finding, case.public
    if not case.own and not case.is_of_foldcheck and finding.short_before:
        yield _made_public(finding.short_before)
    yield from filter(None, (reader.show([program])[0] for reader in readers))
    yield from (reader.source(program) for reader in readers)
    if not readers:
        is_saved = not case.is_of_foldcheck and finding.short_before
        yield _made_public(finding.short_before or "") if is_saved else _shown(case, program)


def _made_public(text: str) -> str:
    """The judged function stands first."""
    head, at, rest = text.partition("@")
    return re.sub(r"(?:private|nested) $", "", head) + at + rest


def _wrong_output(case: Case, source: str) -> str | None:
    """What the faulty build prints, if it prints anything."""
    finding = case.finding
    if finding.kind in (Verdict.CRASH, Verdict.HANG) or finding.is_text_only:
        return None
    if case.own and not case.is_compared:
        with suppress(FoldcheckError):
            again = case.on(case.own.name)
            is_same = not finding.after or (again.after and again.after.same_as(finding.after))
            if again.verdict is finding.kind and is_same:
                text = printed(case.own, source, case.flags)
                if text or not finding.after:
                    return text and unwrapped(text)
    if not finding.after:
        return None
    if not case.is_of_foldcheck and finding.short_after:
        return _made_public(finding.short_after)
    return _shown(case, as_public(finding.after))


def _of_a_configuration(case: Case) -> str:
    """LLVM's scripted test ops can act out some, and say in remarks what came of the fold."""
    finding = case.finding
    configuration = configuration_in(finding.before)
    assert configuration
    is_alone = not earlier_in(finding.before)
    if not is_built_in(finding.engine) and is_alone and scripted.is_expressible(configuration):
        return scripted.lit_file([configuration])
    return _replayed(case)


def _replayed(case: Case) -> str:
    """Only foldcheck can put this case to an engine, so the test is the finding, replayed."""
    replay = ["foldcheck", "replay", INPUT, "--strict", "--json"]
    replay += [] if is_built_in(case.finding.engine) else ["--engine", case.tool]
    lines = run_lines([[*replay, *case.setup.options], ["FileCheck", INPUT]])
    body = saved.saved_text(case.finding).partition("\n")[2]
    notes, _, program = body.partition("\n\n")
    return "\n".join([*lines, '// CHECK: "exit_status": 0}', notes, "", inert(program), ""])
