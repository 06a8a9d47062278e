"""The engine behind an `*-opt` binary."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import cast
from zlib import crc32

from foldcheck.engines.bindings.package import find_opt
from foldcheck.engines.opt.batches import BATCH_FLAGS, QUIET_FLAGS, SEPARATOR, Runner
from foldcheck.engines.opt.binary import Binary, without_banner
from foldcheck.engines.opt.failures import death, has_died, is_declined, refusal
from foldcheck.engines.opt.tracing import GENERIC, coverage
from foldcheck.engines.pipelines import (
    FOLDS_ONLY,
    PipelineError,
    pass_specs,
    split_flags,
    stages_of,
    without_patterns,
)
from foldcheck.engines.releases.differences import NEWEST, PATTERN_ACTIONS, PROPERTIES, Release
from foldcheck.engines.releases.numbering import Numbered, misnumbered
from foldcheck.engines.scripts import runs_script, vetted
from foldcheck.engines.text_engine import (
    FAILS_VERIFIER,
    UNREADABLE_KEY,
    Answered,
    Chunk,
    T,
    Text,
    TextEngine,
    answered,
    unwrapped,
)
from foldcheck.errors import FoldcheckError
from foldcheck.ir import FLOAT_FORMATS, Program, Type, float_type
from foldcheck.protocol.engine import AsRead, Capability, Coverage, Engine, Failure, FailureKind
from foldcheck.reasons import Reading
from foldcheck.semantics.custom_types import declared
from foldcheck.verdicts import Verdict

_DUMP_BEFORE = "--mlir-print-ir-before-all"
_DUMP_HEADER = re.compile(r"^// -+// IR Dump Before .*\n", re.MULTILINE)
_WHOLE_DUMP = re.compile(r"^(?:\}\).*-> \(\)|#-\})\s*\Z", re.MULTILINE)
_ON_MODULES = ("--canonicalize", "--cse", "--sccp")
_MAX_DUMPED_BYTES = 4000
_HASTY_SECONDS = 0.1
_ALWAYS_THERE = ("canonicalize", "cse", "sccp", "symbol-dce")
_OP_NAME = re.compile(r"[A-Za-z_][\w$]*\.[\w$.]+", re.ASCII)
_UNREGISTERED = re.compile(
    r"is unknown|unregistered (?:operation|dialect)|[Dd]ialect `.*' not found"
)
_MUST_FOLD = """
"func.func"() ({
^bb0(%x: i8):
  %0 = "arith.constant"() {value = 0 : i8} : () -> i8
  %1 = "arith.addi"(%x, %0) : (i8, i8) -> i8
  "func.return"(%1) : (i8) -> ()
}) {function_type = (i8) -> i8, sym_name = "f"} : () -> ()
"""


def opt_engine(spec: str, pipeline: str | None = None, folds_only: bool = False) -> "OptEngine":
    flags = split_flags(pipeline)
    return _shared(find_opt(spec), spec, without_patterns(flags) if folds_only else flags)


def as_opt_engine(engine: Engine) -> "OptEngine | None":
    return cast(OptEngine, engine) if Capability.OPT_FLAGS in engine.capabilities else None


class _Probe(Text):
    """A question that the engine answers by how it refuses the text."""

    likely = Verdict.REJECTED


class OptEngine(TextEngine):
    capabilities = TextEngine.capabilities | Capability.OPT_FLAGS | Capability.MLIR_FOLDS

    def __init__(self, binary: Binary, name: str, flags: tuple[str, ...]) -> None:
        super().__init__(name, flags)
        self.binary = binary
        self._runners: dict[tuple[str, ...], Runner] = {}
        self._known_ops: dict[str, bool] = {}
        self._known_types: dict[Type, bool] = {}
        self._runs_passes = False

    @cached_property
    def version(self) -> str:  # type: ignore[override]
        return self.binary.version

    @cached_property
    def release(self) -> Release:  # type: ignore[override]
        return Release(self.binary.major or NEWEST)

    @cached_property
    def readings(self) -> frozenset[Reading]:  # type: ignore[override]
        return self.release.readings

    @property
    def has_properties(self) -> bool:  # type: ignore[override]
        return self.release.major >= PROPERTIES

    @property
    def is_ahead(self) -> bool:  # type: ignore[override]
        return self.release.major > NEWEST

    @property
    def starts(self) -> int:
        """How many processes have been started for batches."""
        return sum(runner.starts for runner in self._runners.values())

    def _runner(self, *flags: str) -> Runner:
        if flags not in self._runners:
            self._runners[flags] = Runner(self.binary, self.name, flags)
        return self._runners[flags]

    def run(self, chunks: Sequence[Chunk[T]], flags: Sequence[str]) -> Answered[T]:
        stages = stages_of(flags)
        if len(stages) == 1 and not runs_script(flags):
            yield from self._run_stage(chunks, flags)
            return
        # A script is vetted as the engine prints it, so the engine first only reads it.
        stages = [[], *stages] if runs_script(stages[0]) else stages
        yield from answered(chunks, lambda some: self._piped(some, stages))

    def _piped(self, chunks: Sequence[Chunk[T]], stages: list[list[str]]) -> list[str | Failure]:
        texts: list[str | Failure] = [chunk.text for chunk in chunks]
        for number, stage in enumerate(stages):
            if runs_script(stage):
                texts = [vetted(t, self.is_pass) if isinstance(t, str) else t for t in texts]
            sent = {
                n: Text(t, chunks[n].seconds) for n, t in enumerate(texts) if isinstance(t, str)
            }
            outputs = dict(self._run_stage([*sent.values()], stage))
            for n, text in sent.items():
                output = texts[n] = outputs[text]
                if not isinstance(output, Failure) or output.verdict is not Verdict.REJECTED:
                    continue
                if number and stages[number - 1] and not is_declined(output):
                    reason = f"the output cannot be read back: {output.reason}"
                    texts[n] = Failure(
                        Verdict.INVALID,
                        reason,
                        UNREADABLE_KEY,
                        output=text.text,
                        kind=FailureKind.UNREADABLE,
                    )
        return texts

    def _run_stage(self, chunks: Sequence[Chunk[T]], flags: Sequence[str]) -> Answered[T]:
        doubtful: dict[Chunk[str], tuple[Chunk[T], Failure]] = {}
        for chunk, answer in self._runner(*flags, GENERIC).run(chunks):
            if self.is_plain or not isinstance(answer, Failure) or chunk.is_divisible:
                yield chunk, answer
            elif answer.kind is FailureKind.VERIFIER:
                doubtful[Text(chunk.text, chunk.seconds)] = chunk, answer
            else:
                yield chunk, answer
        # A pass that declines its input looks the same as one whose output fails the verifier.
        for text, output in self._runner(*flags, GENERIC, "--verify-each=0").run([*doubtful]):
            chunk, answer = doubtful[text]
            if isinstance(output, Failure) and output.reason == answer.reason:
                answer = Failure(Verdict.REJECTED, answer.reason.removeprefix(FAILS_VERIFIER))
            yield chunk, answer

    @property
    def only_canonicalizes(self) -> bool:
        return pass_specs(self.flags) == ["canonicalize"]

    def coverage(self, programs: Sequence[Program]) -> Coverage:
        if not (programs and self.only_canonicalizes and self.release.major >= PATTERN_ACTIONS):
            return Coverage()
        return coverage(self.binary, [*map(self.source, programs)])

    def folded_alone(self, programs: Sequence[Program]) -> list[Program | Failure] | None:
        return None if self.script else self.fold_with(programs, FOLDS_ONLY)

    def is_pass(self, name: str) -> bool:
        return name in _ALWAYS_THERE or self.binary.has_pass(name)

    def adapted(self, flags: Sequence[str]) -> tuple[str, ...]:
        def anchored(flag: str) -> str:
            name, _, passes = flag.partition("=")
            if name != "--pass-pipeline":
                return flag
            outer = re.fullmatch(r"\s*(?:builtin\.module|any)\s*\((.*)\)\s*", passes, re.DOTALL)
            if self.release.wraps_pipelines:
                return flag if outer else f"{name}=builtin.module({passes})"
            return f"{name}={outer[1]}" if outer else flag

        return tuple(map(anchored, flags))

    def both_sides(self, text: str) -> tuple[str, str] | None:
        """A dump before the first pass saves a start, but is written a word at a time."""
        if len(text) > _MAX_DUMPED_BYTES or self.flags[0].partition("=")[0] not in _ON_MODULES:
            return None
        if len(stages_of(self.flags)) > 1 or runs_script(self.flags):
            return None
        flags = (*self.flags, *QUIET_FLAGS, GENERIC, _DUMP_BEFORE)
        data = text.encode(errors="surrogateescape")
        exit = self.binary.ask(*flags, input=data, seconds=_HASTY_SECONDS, tries=2)
        dumps = _DUMP_HEADER.split(exit.stderr)
        if exit.status != 0 or len(dumps) < 2 or not _WHOLE_DUMP.search(dumps[1]):
            return None
        self._runs_passes = True
        return dumps[1], without_banner(exit.stdout)

    def from_bytecode(self, data: bytes) -> str | Failure:
        exit = self.binary.ask(*QUIET_FLAGS, GENERIC, input=data)
        if has_died(exit):
            return death(exit, exit.stderr)
        return refusal(exit.stderr, 1) if exit.status else without_banner(exit.stdout)

    def note_pairs(self, pairs: Sequence[tuple[Program, Program | Failure]]) -> None:
        folded = [(before, after) for before, after in pairs if isinstance(after, Program)]
        # Other functions cannot be sent without the module that the pipeline may be anchored on.
        is_sendable = all(before.function.name == "func.func" for before, _ in folded)
        if self._runs_passes or not folded or not is_sendable:
            return
        if all(isinstance(after, AsRead) or before.same_as(after) for before, after in folded):
            for stage in stages_of(self.flags):
                if not runs_script(stage):
                    self._require_passes(stage, folded[0][0])
        self._runs_passes = True

    def _require_passes(self, stage: Sequence[str], sample: Program) -> None:
        text = SEPARATOR.join([_MUST_FOLD, self.source(sample)])
        flags = (*stage, *BATCH_FLAGS, GENERIC, _DUMP_BEFORE)
        exit = self.binary.ask(*flags, input=text.encode(errors="surrogateescape"))
        first = exit.stdout.partition(SEPARATOR)[0]
        must_fold = "--canonicalize" in stage
        if "arith.addi" not in first or ("IR Dump" in exit.stderr and not must_fold):
            return
        advice = "check that it is anchored on func.func or on the whole module"
        if not self.release.wraps_pipelines and "builtin.module(" in self.pipeline:
            advice = "this release wants it without the outer builtin.module(...)"
        elif not any(flag.startswith("--pass-pipeline") for flag in self.flags):
            advice = "check that these flags name passes, and that the engine is given them"
        raise PipelineError(f"{self.name} runs no pass for {self.pipeline}; {advice}")

    def known_ops(self, names: Sequence[str]) -> set[str]:
        asked = [name for name in filter(_OP_NAME.fullmatch, names) if name not in self._known_ops]
        own = {name: self.release.own_name(name) for name in asked}
        known = self.binary.knows("ops", [*own.values()], self._registered) if own else {}
        for name in asked:
            self._known_ops[name] = known.get(own[name], True) and self.release.has_op(name)
        return {name for name in names if self._known_ops.get(name)}

    def _registered(self, ops: list[str]) -> dict[str, bool]:
        # The custom form tells an unknown op from a misused one, in any dialect.
        return {
            probe.text: not (isinstance(answer, Failure) and _UNREGISTERED.search(answer.reason))
            for probe, answer in self._runner().run([*map(_Probe, ops)])
            if isinstance(answer, str) or answer.verdict is Verdict.REJECTED
        }

    def misnumbered(self, table: Numbered) -> Sequence[int]:
        def ask() -> str:
            return " ".join(map(str, misnumbered(table, self.release, self.in_custom_syntax)))

        question = f"numbering-{crc32(repr(table).encode()):08x}"
        return [*map(int, self.binary.remembered(question, ask).split())]

    def in_custom_syntax(self, texts: Sequence[str]) -> list[str | None]:
        # A runner of its own, since this may be asked while another's answers are read.
        chunks = [*map(Text, texts)]
        shown = dict(Runner(self.binary, self.name, ()).run(chunks))
        return [text if isinstance(text := shown[chunk], str) else None for chunk in chunks]

    def accepts_type(self, type: Type) -> bool:
        own = declared(type)
        known = None if own else self.release.has_type(type)
        if known is not None:
            return known
        if type not in self._known_types:
            # One start answers for all the types that a generator is about to ask for.
            others = own.examples() if own else map(float_type, FLOAT_FORMATS)
            types = [t for t in dict.fromkeys([type, *others]) if t not in self._known_types]
            probes: dict[Chunk[str], Type] = {_Probe(f'"a.b"() : () -> ({t})'): t for t in types}
            runner = self._runner(GENERIC) if own else self._runner()
            answers = {probes[probe]: answer for probe, answer in runner.run([*probes])}
            if own:
                self._require_spelling(answers)
            self._known_types |= {t: isinstance(answer, str) for t, answer in answers.items()}
        return self._known_types[type]

    def _require_spelling(self, answers: dict[Type, str | Failure]) -> None:
        """Types are told apart by their text, so another spelling would pass for another type."""
        for type, answer in answers.items():
            read = answer if isinstance(answer, Failure) else self.read(answer)
            if isinstance(read, Failure):
                if all(isinstance(other, Failure) for other in answers.values()):
                    raise FoldcheckError(
                        f"{self.name} refuses {type}: {read.reason}; check the `syntax` and the "
                        "parameters of its CustomType"
                    )
                continue
            made = [v.type for top in read for op in (top, *top.walk()) for v in op.results]
            if made and made[0] is not type:
                raise FoldcheckError(
                    f"{self.name} prints {type} as {made[0]}; give its CustomType that `syntax`"
                )

    def show(self, programs: Sequence[Program]) -> list[str | None]:
        texts = [Text(self.source(program).removesuffix(self.script)) for program in programs]
        shown = dict(self._runner().run(texts))
        return [unwrapped(text) if isinstance(text := shown[t], str) else None for t in texts]


_shared = cache(OptEngine)
