"""Engines that take MLIR text and give text back."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from typing import Generic, Self, TypeVar, cast

from foldcheck.engines.pipelines import DEFAULT, PLAIN_PASSES, join_flags, passes_in
from foldcheck.engines.purity import CSE, twice_across_a_call, was_merged
from foldcheck.engines.releases.differences import NEWEST, Release
from foldcheck.engines.releases.numbering import TABLES, Numbered
from foldcheck.engines.releases.respelling import downgrade, read_respelt
from foldcheck.engines.releases.restructuring import edit
from foldcheck.errors import FoldcheckError, LimitError, ReadError
from foldcheck.ir import (
    UNIT,
    Operation,
    Program,
    StringAttr,
    print_operation,
    programs_in,
)
from foldcheck.ir.modules import MODULES
from foldcheck.ir.operations import wiring
from foldcheck.ir.program import as_func, is_function
from foldcheck.ir.single_ops import Subject, as_programs
from foldcheck.ir.symbols import is_declaration, is_public
from foldcheck.protocol.engine import AsRead, Capability, Engine, Failure, FailureKind
from foldcheck.semantics.custom_dialects import in_own_function
from foldcheck.verdicts import Verdict

T = TypeVar("T")

FAILS_VERIFIER = "the output fails the verifier: "
CUT_SHORT = Failure(
    Verdict.UNSUPPORTED,
    "the engine was cut short, since it had hung on others",
    kind=FailureKind.UNANSWERED,
)
"""Generated programs are not worth a time limit each. A batch of one is never cut short."""

_FIRST_PROGRAMS_PER_FAILURE = 1000
_TELLING_BATCH = 400
"""Smaller batches are mostly those of shrinking, where failures are the rule."""

_LAYOUT = re.compile(r", (?:strided|affine_map)<(?:->|[^<>])*+>")
_FAILURES = (Verdict.INVALID, Verdict.CRASH, Verdict.HANG)
_SECONDS_IF_LIKELY_TO_HANG = 0.03
# Keys of failures. Saved findings hold them, so they are never reworded.
UNREADABLE_KEY = "unreadable output"
_MISSING = "the function is missing from the output"
_MISSING_SYMBOL = "the symbol is missing from the output"
_HIDDEN = "the symbol is no longer public"
_NEW_SIGNATURE = "the signature changed"
_BAD_RETURN = "the output does not return the types that it declares"
# MLIR's verifier accepts these, and its parser does not.
_UNREADABLE_FORMS = {
    "a constant of dynamic shape": re.compile(r"dense<[^<>]*+> : tensor<[\dx]*[?*]"),
    "a number of a shaped type": re.compile(r"value = -?[0-9][\w.+-]*+ : (?:vector|tensor)<"),
    "an affine expression with the least 64-bit integer": re.compile(
        r"affine_(?:map|set)<(?:[^<>]|(?<=-)>|>=)*?9223372036854775808"
    ),
}


def most_lanes(text: str, container: str = "") -> int:
    """The lanes of the largest static shape in `text`, of all or of one kind of container."""
    shapes = set(re.findall(rf"{container}<((?:\d{{1,19}}x){{1,12}})", text))
    return max([math.prod(map(int, shape.split("x")[:-1])) for shape in shapes], default=0)


class Chunk(ABC, Generic[T]):
    """Text that an engine handles on its own. One that fails is tried again in parts."""

    text: str
    functions: int = 1
    is_divisible_at_will = False
    """Whether the parts may stand in for the whole even before it has failed."""
    seconds: float = 0.5
    """The CPU time that the engine may take for the smallest such text."""
    likely: Verdict | None = None
    """The failure that its sender expects, if any."""

    @abstractmethod
    def read(self, output: str) -> T | Failure:
        """What the engine's output for this text stands for."""

    def parts(self) -> Sequence[Self]:
        return ()

    @property
    def is_divisible(self) -> bool:
        return bool(self.parts())

    def allowance(self) -> float:
        """CPU seconds, thousands of times what a sound engine needs for this much input."""
        least = _SECONDS_IF_LIKELY_TO_HANG if self.likely is Verdict.HANG else self.seconds
        return least + 2e-5 * len(self.text) + min(1e-5 * most_lanes(self.text), 10)


class Text(Chunk[str]):
    def __init__(self, text: str, seconds: float = Chunk.seconds) -> None:
        self.text = text
        self.seconds = seconds

    def read(self, output: str) -> str:
        return output


Answered = Iterator[tuple[Chunk[T], T | Failure]]


def answered(
    chunks: Sequence[Chunk[T]], outputs: Callable[[Sequence[Chunk[T]]], Iterable[str | Failure]]
) -> Answered[T]:
    """Reads the `outputs` for the chunks, and then those for the parts of each that failed."""
    while chunks:
        parts: list[Chunk[T]] = []
        for chunk, output in zip(chunks, outputs(chunks), strict=True):
            answer = output if isinstance(output, Failure) else chunk.read(output)
            parts += chunk.parts() if isinstance(answer, Failure) else ()
            yield chunk, answer
        chunks = parts


class TextEngine(Engine):
    """A subclass has `transform`, or `run` if it answers many texts faster together."""

    capabilities = Capability.TEXT | Capability.VERIFIER

    largest_group = 256
    """How many programs may share a module."""

    version = "unknown"
    flags: tuple[str, ...]
    release = Release(NEWEST)

    def __init__(self, name: str = "", flags: tuple[str, ...] = DEFAULT) -> None:
        self.name = name or type(self).__name__
        self.use_flags(flags)
        self._programs_per_failure = _FIRST_PROGRAMS_PER_FAILURE
        self._unchecked = list(TABLES)
        self._misnumbered: dict[Numbered, Sequence[int]] = {}

    def use_flags(self, flags: tuple[str, ...]) -> None:
        self.flags = flags
        self.pipeline = join_flags(flags)
        self.is_plain = PLAIN_PASSES.issuperset(passes_in(flags))

    def transform(self, text: str, flags: Sequence[str]) -> str | Failure:
        """The generic form of what `flags` make of `text`. With none, it is only verified."""
        raise FoldcheckError(f"{self.name} has no method `transform`; see docs/engines.md")

    def run(self, chunks: Sequence[Chunk[T]], flags: Sequence[str]) -> Answered[T]:
        """An answer for each chunk; and for each of its parts too, if the answer is a failure."""

        def output_for(chunk: Chunk[T]) -> str | Failure:
            output = self.transform(chunk.text, flags)
            if not isinstance(output, str | Failure):
                given = type(output).__name__
                raise FoldcheckError(f"{self.name} gave a {given}; return text or a Failure")
            return output

        return answered(chunks, lambda some: map(output_for, some))

    def is_pass(self, name: str) -> bool:
        """Whether a file, such as a saved finding, may name this pass."""
        return name in PLAIN_PASSES

    def known_ops(self, names: Sequence[str]) -> set[str]:
        return set(names)

    def accepts_attribute(self, op: str, attribute: str) -> bool:
        return self.release.has_attribute(op, attribute)

    def misnumbered(self, table: Numbered) -> Sequence[int]:
        """The numbers of an enum that the engine does not read as foldcheck does."""
        return ()

    def _check_numbering(self, text: str) -> None:
        """An enum is checked when it is first met, since that costs a start of the engine."""
        for table in [table for table in self._unchecked if table.may_be_in(text)]:
            if numbers := self.misnumbered(table):
                self._misnumbered[table] = numbers
            self._unchecked.remove(table)

    def _renumbered(self, tops: Sequence[Operation]) -> Iterator[tuple[Operation, Numbered]]:
        for table, numbers in self._misnumbered.items():
            for op in (op for top in tops for op in (top, *top.walk())):
                if any(number in numbers for number in table.numbers_on(op)):
                    yield op, table

    def with_script(self, script: str) -> Self:
        if not script:
            return self
        engine = copy(self)
        engine.script, engine.largest_group = script, 1
        return engine

    def both_sides(self, text: str) -> tuple[str, str] | None:
        """What the engine prints for `text` before and after its pipeline, if that is cheap."""
        return None

    def note_pairs(self, pairs: Sequence[tuple[Program, Program | Failure]]) -> None:
        """Raises `FoldcheckError` if no pair differs, and the reason is that no pass runs."""

    def fold(self, programs: Sequence[Subject]) -> list[Program | Failure]:
        return self.fold_suspects(as_programs(programs), ())

    def are_pure(self, ops: Sequence[Operation]) -> list[bool]:
        answers = self.fold_with([*map(twice_across_a_call, ops)], CSE)
        return [*map(was_merged, ops, answers)]

    def fold_suspects(
        self, programs: Sequence[Program], likely: Sequence[Verdict]
    ) -> list[Program | Failure]:
        answers = self.fold_with(programs, self.flags, likely)
        doubted = [
            n
            for n, a in enumerate(answers)
            if isinstance(a, Failure) and a.kind is FailureKind.UNREADABLE_FORM
        ]
        plain_answers = self.fold_with([programs[n] for n in doubted], ()) if doubted else []
        # What is printed unreadably with no pass at all is not the pipeline's fault.
        for n, plain in zip(doubted, plain_answers, strict=True):
            if isinstance(plain, Failure) and plain.kind is FailureKind.UNREADABLE_FORM:
                reason = plain.reason.replace("the output", "the input", 1)
                answers[n] = Failure(Verdict.UNSUPPORTED, reason)
        # That costs a start, and makes no finding, which is all that suspects are folded for.
        if not likely:
            self._mark_those_only_read(programs, answers)
        self.note_pairs(list(zip(programs, answers, strict=True)))
        return answers

    def _mark_those_only_read(
        self, programs: Sequence[Program], answers: list[Program | Failure]
    ) -> None:
        """A parser simplifies attributes and types, such as affine maps, and moves no op."""
        alike = {
            n: after
            for n, after in enumerate(answers)
            if isinstance(after, Program) and _differs_in_attributes(programs[n], after)
        }
        as_read = self.fold_with([programs[n] for n in alike], ()) if alike else []
        for (n, after), read in zip(alike.items(), as_read, strict=True):
            if isinstance(read, Program) and read.same_as(after):
                answers[n] = AsRead(after.function, after.symbols)

    def fold_with(
        self, programs: Sequence[Program], flags: Sequence[str], likely: Sequence[Verdict] = ()
    ) -> list[Program | Failure]:
        """As `fold`, with other flags. With none, the engine only reads and verifies."""
        suspects = {n: verdict for n, verdict in enumerate(likely) if verdict in _FAILURES}
        is_alone = [
            bool(program.symbols) or MODULES in program.function.attributes or n in suspects
            for n, program in enumerate(programs)
        ]
        alone = [[n] for n in range(len(programs)) if is_alone[n]]
        rest = [n for n in range(len(programs)) if not is_alone[n]]
        if len(rest) > 1:
            # A module costs by the dialects that it loads.
            rest.sort(key=lambda n: _dialects(programs[n]))
        # Each module has a cost, and a failure costs two modules for each program of its own.
        size = min(self.largest_group, math.isqrt(self._programs_per_failure // 2) + 1)
        groups = [rest[n : n + size] for n in range(0, len(rest), size)]
        chunks = [_Programs(self, {n: programs[n] for n in group}) for group in groups + alone]
        for (n,), single in zip(alone, chunks[len(groups) :], strict=True):
            single.likely = suspects.get(n)
        answers: dict[int, Program | Failure] = {}
        for chunk, answer in self.run(chunks, flags):
            assert isinstance(chunk, _Programs)
            if not isinstance(answer, Failure):
                answers.update(answer)
            elif chunk.functions == 1:
                answers.update(dict.fromkeys(chunk.programs, answer))
        if len(programs) >= _TELLING_BATCH and not likely:
            failures = sum([isinstance(answer, Failure) for answer in answers.values()])
            usual = len(programs) / self._programs_per_failure
            self._programs_per_failure = min(10**6, int(2 * len(programs) / (failures + usual)))
        return [answers[n] for n in range(len(programs))]

    def source(self, program: Program) -> str:
        """`program` as this engine's release spells it."""
        ops = in_own_function(program).top_level()
        text = "".join([print_operation(downgrade(op, self.release)) for op in ops])
        self._check_numbering(text)
        return text + self.script

    def read(self, output: str) -> list[Operation] | Failure:
        """The ops that the engine printed, in the spelling of MLIR 22."""
        for form, pattern in _UNREADABLE_FORMS.items():
            if pattern.search(output):
                reason = f"the output has {form}, which MLIR cannot read back"
                return Failure(
                    Verdict.INVALID,
                    reason,
                    form,
                    output=output.strip(),
                    kind=FailureKind.UNREADABLE_FORM,
                )
        try:
            operations = read_respelt(output, self.release)
        except LimitError as error:
            reason = f"the output is past a limit of foldcheck: {error.message}"
            return Failure(Verdict.UNSUPPORTED, reason, UNREADABLE_KEY, kind=FailureKind.UNREADABLE)
        except ReadError as error:
            reason = f"the output cannot be read back: {error.message}"
            return Failure(
                Verdict.INVALID,
                reason,
                UNREADABLE_KEY,
                output=output.strip(),
                kind=FailureKind.UNREADABLE,
            )
        self._check_numbering(output)
        for op, _ in self._renumbered(operations):
            # No declaration has this attribute, so the op has no meaning.
            edit(op, **{f"{op.dialect}.renumbered": UNIT})
        return operations

    def matched(self, before: Program, after: Program | None) -> Program | Failure:
        """`after`, if it can stand in for `before`."""
        for _, table in self._renumbered(before.top_level()) if self._misnumbered else ():
            cause = f"the engine's numbering of {table.name}"
            return Failure(Verdict.UNSUPPORTED, f"{cause} is not the known one", blocker=cause)
        if after is None or (
            self.is_plain and is_public(before.function) and not is_public(after.function)
        ):
            return self.excused(lost(before.function, after.function if after else None))
        if (new := after.function.attributes.get("function_type")) != (
            old := before.function.attributes.get("function_type")
        ):
            key = _NEW_SIGNATURE
            reason = f"{key} from {old} to {new}"
            # The parser simplifies a layout, and drops one that says nothing.
            if _LAYOUT.sub("", str(old)) == _LAYOUT.sub("", str(new)):
                cause = "the engine spells a layout otherwise"
                return Failure(Verdict.UNSUPPORTED, f"{cause}: {new}", blocker=cause)
            if not self.is_plain:
                return after
        elif _returns_as_declared(after) or not _returns_as_declared(before):
            return after
        else:
            return Failure(Verdict.INVALID, _BAD_RETURN, _BAD_RETURN, output=str(after))
        return self.excused(_mismatch(reason, key)._replace(output=str(after)))

    def excused(self, mismatch: Failure) -> Failure:
        """Other passes than the plain ones may be meant to drop a symbol."""
        return mismatch if self.is_plain else mismatch._replace(verdict=Verdict.UNSUPPORTED)


def _mismatch(reason: str, key: str) -> Failure:
    return Failure(Verdict.INVALID, reason, key, blocker=key, kind=FailureKind.MISMATCH)


def lost(symbol: Operation, twin: Operation | None) -> Failure:
    """For a public definition that the output does not export. `twin` has its name there."""
    what, key = ("function", _MISSING) if is_function(symbol) else ("symbol", _MISSING_SYMBOL)
    if twin is None:
        return _mismatch(f"the {what} is missing from the output", key)
    if is_declaration(twin):
        return _mismatch(f"the output only declares the {what}", key)
    return _mismatch(f"the {what} is no longer public", _HIDDEN)


def as_text_engine(engine: Engine) -> TextEngine | None:
    return cast(TextEngine, engine) if Capability.TEXT in engine.capabilities else None


def fails_verifier(message: str, output: str | None) -> Failure:
    """`message` is the verifier's."""
    reason, key = FAILS_VERIFIER + message, generalized(message)
    return Failure(Verdict.INVALID, reason, key, output=output, kind=FailureKind.VERIFIER)


def _dialects(program: Program) -> list[str]:
    return sorted({op.dialect for op in program.function.walk()}, reverse=True)


def _differs_in_attributes(before: Program, after: Program) -> bool:
    """Whether the two have the same ops on the same values, and yet are not the same."""
    if len(before.entry.operations) != len(after.entry.operations):
        return False
    return not before.same_as(after) and wiring(before.function) == wiring(after.function)


def _returns_as_declared(program: Program) -> bool:
    """The engine's verifier may be off, or may not see what the engine prints."""
    ends = [block.operations[-1] for block in program.function.regions[0] if block.operations]
    return bool(ends) and all(
        tuple([value.type for value in end.operands]) == program.type.results
        for end in ends
        if end.name == "func.return"
    )


class _Programs(Chunk[dict[int, Program | Failure]]):
    """Programs that share a module, by their place in the batch.

    Each is sent as a public function: a pass may drop a private one, or assume its arguments.
    """

    is_divisible_at_will = True

    def __init__(self, engine: TextEngine, programs: dict[int, Program]) -> None:
        self.engine = engine
        self.programs = programs
        self.functions = len(programs)
        self.names = {n: f"fc{n}" if len(programs) > 1 else p.name for n, p in programs.items()}
        self.text = "".join(
            [engine.source(_public(programs[n], name)) for n, name in self.names.items()]
        )

    @property
    def is_divisible(self) -> bool:
        return self.functions > 1

    def parts(self) -> Sequence["_Programs"]:
        if not self.is_divisible:
            return ()
        return [_Programs(self.engine, {n: program}) for n, program in self.programs.items()]

    def read(self, output: str) -> dict[int, Program | Failure] | Failure:
        operations = self.engine.read(output)
        if isinstance(operations, Failure):
            return operations
        # A module among the symbols may have a function of the same name, which stands later.
        found = {program.name: program for program in reversed([*programs_in(operations)])}
        answers: dict[int, Program | Failure] = {}
        for n, before in self.programs.items():
            twin = found.get(self.names[n])
            if twin and twin.function.name != before.function.name:
                is_as_sent = twin.function.name == in_own_function(before).function.name
                twin = as_func(twin) if is_as_sent else twin
            after = answers[n] = self.engine.matched(before, twin)
            if isinstance(after, Program):
                own = before.function.attributes
                symbol = {key: own[key] for key in ("sym_name", "sym_visibility") if key in own}
                after.function.attributes = {**after.function.attributes, **symbol}
            elif after.verdict.is_finding:
                return after
        return answers


def _public(program: Program, name: str) -> Program:
    function = program.function
    attributes = {**function.attributes, "sym_name": StringAttr(name)}
    attributes.pop("sym_visibility", None)
    renamed = Operation(
        function.name,
        attributes=attributes,
        regions=function.regions,
        properties=function.properties,
    )
    return Program(renamed, program.symbols)


def generalized(message: str) -> str:
    """`message` without the types, numbers and names that come from the input."""
    op, said, rest = message.partition("' op ")
    if not said:
        op, rest = "", message
    rest = re.sub(r"'[^']*'|\"[^\"]*\"|\b\w+<.*>|\(.*\)|\[.*\]|[%@#^][\w.]+", "_", rest)
    rest = re.sub(r"\b(?:[su]?i\d+|b?f\d\w*|index)\b|-?\b\d+\b", "_", rest)
    return op + said + re.sub(r"_(?:[, ]+_)+", "_", rest)


def unwrapped(module: str) -> str:
    """The printed module's aliases and contents, without the module."""
    match = re.search(r"^(?:builtin\.)?module \{\n(.*)^\}$", module, re.DOTALL | re.MULTILINE)
    if match:
        body = re.sub(r"^  ", "", match[1], flags=re.MULTILINE)
        module = module[: match.start()] + body + module[match.end() :]
    return module.strip() + "\n"
