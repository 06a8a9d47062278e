"""Runs chunks through a binary, and narrows each failure to its chunk in few process starts.

A batch first goes as it is. After a failure, a *mark* goes between the chunks: a word that is no
op, so the binary reports it at once on its unbuffered standard error. The marks tell which
messages belong to which chunk, and which chunk the binary was in when it died or stalled. A
binary that gives no such sign, such as one behind a script, has its batch halved instead.
"""

import math
import re
import time
from collections import Counter, deque
from collections.abc import Sequence
from functools import partial
from typing import Generic

from foldcheck.engines import processes
from foldcheck.engines.opt import strays
from foldcheck.engines.opt.binary import TRIES, Binary, pipeline_in, without_banner
from foldcheck.engines.opt.failures import (
    DYING,
    death,
    has_declined,
    has_died,
    is_about_input,
    is_dying,
    refusal,
)
from foldcheck.engines.pipelines import PipelineError
from foldcheck.engines.text_engine import CUT_SHORT, Answered, Chunk, T
from foldcheck.ir.syntax import STRING
from foldcheck.protocol.engine import Failure, FailureKind
from foldcheck.verdicts import Verdict

QUIET_FLAGS = (
    "--allow-unregistered-dialect",
    "--mlir-disable-threading",
    "--mlir-print-elementsattrs-with-hex-if-larger=-1",
)
BATCH_FLAGS = (*QUIET_FLAGS, "--split-input-file", "--mlir-print-ir-after-failure")
SEPARATOR = "// -----\n"

_MARK = "foldcheck_mark\n"
_MARK_SEEN = b"custom op 'foldcheck_mark'"
_MARK_REPORT = re.compile(r"^.*custom op 'foldcheck_mark'.*\n?", re.MULTILINE)
_SECONDS_TO_DIE = 2.0
_SECONDS_TO_SYMBOLIZE = 10.0
_EMPTY_MODULE = re.compile(r"module.*\}(?:\) : \(\) -> \(\))?\s*$", re.DOTALL)
_OUT_OF_TIME = Failure(
    Verdict.UNSUPPORTED, "the engine was stuck when the budget ran out", kind=FailureKind.UNANSWERED
)
_HANG = (Verdict.HANG, "")
_SUSPICION_SECONDS = 0.1
_SUSPICION_PER_BYTE = 2e-6
_MAX_DUMP_BYTES = 2**19
_MUCH_MEMORY, _FILLED_PER_BYTE = 2**26, 50
# MLIR 22 scans the whole input again for each chunk.
_MAX_CHUNKS_TIMES_BYTES = 6 * 10**8
# A process start costs as much as giving this many functions a chunk each.
_FUNCTIONS_PER_START = 150
# A death in a group costs one more start, and marks between single functions cost a chunk each.
_FUNCTIONS_PER_DEATH = 40
_RECENT_DEATHS = 0.1
"""The count halves with each batch. A death with no marks costs a second one."""


def unsplittable(text: str) -> str:
    """Comments are gone by now, but a string may hold what the binary takes for a separator."""
    if "// --" not in text:
        return text
    return re.sub(STRING, lambda string: string[0].replace("// --", "\\2F/ --"), text)


class Runner:
    """A binary with its flags, and what earlier batches have shown of it."""

    def __init__(self, binary: Binary, name: str, flags: Sequence[str]) -> None:
        self.binary = binary
        self.name = name
        self.flags = (*flags, *BATCH_FLAGS)
        self.starts = 0
        self.start_seconds = 0.25
        self.least_filled = math.inf
        self.has_worked = self.has_hung = False
        self.confirmed: set[tuple[Verdict, str]] = set()
        """Faults that were blamed on a chunk by the marks, and that this chunk showed alone too."""
        self.stacks: dict[str, str] = {}
        """By the key of a crash, its stack with the names of the frames."""
        self.deaths = self.failures = self.functions = 0.0

    def run(self, chunks: Sequence[Chunk[T]]) -> Answered[T]:
        """An answer for each chunk; and for each of its parts too, if the answer is a failure."""
        batch = _Batch(self, chunks)
        self.failures = 0
        if not any(chunk.likely for chunk in chunks):
            self.deaths, self.functions = self.deaths / 2, self.functions / 2
        return batch.answers()

    @property
    def dies_often(self) -> bool:
        return self.deaths >= 1 and self.deaths * _FUNCTIONS_PER_DEATH > self.functions

    def require_working(self) -> None:
        """Raises `PipelineError` if the binary fails on empty input; else learns how it starts."""
        began = time.monotonic()
        exit = self.binary.ask(*self.flags, input=b"\n")
        if exit.stop is processes.Stop.LATE:
            return
        is_module = not exit.status and _EMPTY_MODULE.search(without_banner(exit.stdout))
        if has_died(exit) or not (is_module or has_declined(exit)):
            lines = [line.strip() for line in exit.stderr[:2000].splitlines() if line.strip()]
            said = " ".join(lines[:2])[:300] or "it prints no whole module"
            if exit.stop or (has_died(exit) and (not lines or DYING in exit.stderr)):
                said = death(exit, exit.stderr).reason
            raise PipelineError(
                f"{self.name} fails even on empty input: {said}; check --engine and --pipeline"
            )
        self.start_seconds = max(self.start_seconds, 2 * (time.monotonic() - began))
        self.has_worked = True


class _Attempt(Generic[T]):
    """One start of the binary."""

    def __init__(self, runner: Runner, chunks: list[Chunk[T]], marked: bool) -> None:
        self.runner = runner
        self.chunks = chunks
        self.marked = marked
        texts = [unsplittable(chunk.text) + "\n" for chunk in chunks]
        if marked:
            texts = [_MARK, *[piece for text in texts for piece in (text, _MARK)]]
        self.texts = texts
        runner.starts += 1
        # To ask whether a piece of a file divides would cost its outline.
        is_group = len(chunks) > 1 or (chunks[0].is_divisible_at_will and chunks[0].is_divisible)
        self.command = [*runner.binary.command, *runner.flags]
        exit = processes.run(
            self.command,
            SEPARATOR.join(texts).encode(errors="surrogateescape"),
            self._allowance,
            patient=not is_group and not runner.has_hung,
            hasty=any(chunk.likely is Verdict.HANG for chunk in chunks),
        )
        self.exit = exit._replace(stdout=without_banner(exit.stdout))
        runner.least_filled = min(runner.least_filled, exit.filled)
        self.died = has_died(self.exit)
        pieces = f"\n{self.exit.stdout}".split("\n// -----")
        self.is_whole = not self.died and len(pieces) == len(texts)
        pieces = pieces[:-1] if self.died else pieces
        self.outputs = pieces[1::2] if marked else pieces
        self.messages = _MARK_REPORT.split(self.exit.stderr)[1:] if marked else []

    @property
    def suspect(self) -> int:
        """The chunk that the binary had reached, as far as that shows."""
        reached = len(self.messages) - 1 if self.messages else len(self.outputs)
        return min(reached, len(self.chunks) - 1)

    def death(self, culprit: Chunk[T] | None = None) -> Failure:
        """With a `culprit`, the frames that have no name are looked up, which takes long."""
        stderr = self.messages[-1] if self.messages else self.exit.stderr
        failure = death(self.exit, stderr, partial(self._symbolized, culprit) if culprit else None)
        usual = self.runner.least_filled + _FILLED_PER_BYTE * sum(map(len, self.texts))
        if failure.verdict is Verdict.CRASH and self.exit.filled > usual + _MUCH_MEMORY:
            return failure._replace(kind=failure.kind or FailureKind.OUT_OF_ROOM)
        return failure

    def _symbolized(self, culprit: Chunk[T], key: str) -> str:
        if key not in self.runner.stacks and not culprit.likely:
            data = unsplittable(culprit.text).encode(errors="surrogateescape")
            self.runner.stacks[key] = processes.run(
                self.command, data, lambda *_: (0, _SECONDS_TO_SYMBOLIZE), symbolizes=True
            ).stderr
        return self.runner.stacks.get(key, "")

    def is_final_for(self, chunk: Chunk[T]) -> bool:
        """Whether a stall in `chunk` would be a hang, or only a reason to look closer."""
        is_trusted = len(self.chunks) == 1 or _HANG in self.runner.confirmed
        is_trusted |= chunk.likely is Verdict.HANG
        return self.marked and is_trusted and not chunk.is_divisible

    def _allowance(self, stdout: bytearray, stderr: bytearray) -> tuple[int, float]:
        marks = stderr.count(_MARK_SEEN)
        chunks = self.chunks[marks - 1 : marks] if marks else []
        start = 0.0 if chunks else self.runner.start_seconds
        chunks = chunks or self.chunks
        size = max(len(chunk.text) for chunk in chunks)
        dump = stderr.rfind(b"// IR Dump After", max(stderr.rfind(_MARK_SEEN), 0))
        if dump >= 0 and len(stderr) - dump > _MAX_DUMP_BYTES + 20 * size:
            return marks, 0.0
        if is_dying(stderr[stderr.rfind(_MARK_SEEN) + 1 :][-_MAX_DUMP_BYTES:].decode("latin-1")):
            return -1, _SECONDS_TO_DIE
        if len(chunks) == 1 and self.is_final_for(chunks[0]):
            return marks, 4 * start + chunks[0].allowance()
        step = marks or stdout.count(b"// -----")
        return step, start + _SUSPICION_SECONDS + _SUSPICION_PER_BYTE * size

    def refusal(self, index: int) -> Failure | None:
        """Why a chunk gave no output, if its messages can be told from the others'."""
        if index < len(self.messages):
            messages = self.messages[index]
        elif not self.marked and self.is_whole and sum(map(_is_blank, self.outputs)) == 1:
            messages = self.exit.stderr
        else:
            return None
        earlier = self.texts[: 2 * index + 1 if self.marked else index]
        return refusal(messages, 1 + len(earlier) + sum(text.count("\n") for text in earlier))


def _is_blank(output: str) -> bool:
    return not output or output.isspace()


class _Batch(Generic[T]):
    def __init__(self, runner: Runner, chunks: Sequence[Chunk[T]]) -> None:
        self.runner = runner
        self.pending = deque(chunks)
        self.has_hung = False
        self.deaths: Counter[Chunk[T]] = Counter()
        self.crashes: dict[str, _Attempt[T]] = {}
        self.blamed: set[str] = set()
        """The keys of the `crashes` that some chunk is answered with."""
        self.wholes: dict[Chunk[T], Chunk[T]] = {}
        self.deadly: set[Chunk[T]] = set()
        """The chunks that are answered with a crash or a hang, or have a part that is."""
        is_small = sum(chunk.functions for chunk in chunks) < _FUNCTIONS_PER_START
        self.expects_failure = is_small and runner.failures > 0
        has_suspects = any(chunk.likely for chunk in chunks)
        self.marked = self.expects_failure or runner.deaths >= _RECENT_DEATHS or has_suspects

    def answers(self) -> Answered[T]:
        while self.pending:
            yield from self.attempt(self.take())
        for key, attempt in self.crashes.items():
            is_known = key in self.blamed or (Verdict.CRASH, key) in self.runner.confirmed
            # A stray pointer leads elsewhere on each run.
            if not is_known and attempt.chunks[attempt.suspect] not in self.deadly:
                self.report_stray(attempt)

    def parts(self, chunk: Chunk[T]) -> Sequence[Chunk[T]]:
        self.wholes |= dict.fromkeys(parts := chunk.parts(), chunk)
        return parts

    def report_stray(self, attempt: _Attempt[T]) -> None:
        """Every chunk has been answered, and none with the crash that ended `attempt`."""
        runner, text = self.runner, attempt.chunks[attempt.suspect].text
        stray = runner.name, pipeline_in(runner.flags), attempt.exit, attempt.death(), text
        if not _Attempt(runner, attempt.chunks, attempt.marked).died:
            strays.record(*stray)
        elif not self.blamed and all(chunk.is_divisible_at_will for chunk in attempt.chunks):
            strays.record(*stray, "on any one function alone")

    def take(self) -> list[Chunk[T]]:
        chunks: list[Chunk[T]] = []
        size = 0
        divides = self.marked and (self.expects_failure or self.runner.dies_often)
        while self.pending and len(chunks) * size < _MAX_CHUNKS_TIMES_BYTES / (1 + self.marked):
            chunk = self.pending.popleft()
            if divides and chunk.is_divisible_at_will and chunk.is_divisible:
                self.pending.extendleft(reversed(self.parts(chunk)))
            else:
                chunks.append(chunk)
                size += len(chunk.text)
        return chunks

    def attempt(self, chunks: list[Chunk[T]]) -> Answered[T]:
        attempt = _Attempt(self.runner, chunks, self.marked)
        reached = len(attempt.messages) - 1
        if attempt.died and (failure := attempt.death()).verdict is Verdict.CRASH:
            self.crashes.setdefault(failure.key, attempt)
        stop = attempt.exit.stop
        if attempt.is_whole:
            yield from self.collect(attempt, len(chunks))
        elif stop is processes.Stop.LATE or (stop and self.has_hung and processes.is_late()):
            left, self.pending = [*chunks, *self.pending], deque()
            failure = _OUT_OF_TIME if stop is processes.Stop.LATE else CUT_SHORT
            yield from ((part, failure) for c in left for part in c.parts() or [c])
        elif attempt.died and 0 <= reached < len(chunks):
            # One that was expected, or is only confirmed, says nothing of the next batch.
            self.runner.deaths += not (chunks[reached].likely or self.deaths[chunks[reached]])
            self.pending.extendleft(reversed(chunks[reached + 1 :]))
            yield from self.blame(attempt, chunks[reached])
            yield from self.collect(attempt, reached)
        elif attempt.died and not self.marked and (len(chunks) > 1 or attempt.exit.stop):
            self.marked = True
            done = min(len(attempt.outputs), len(chunks) - 1)
            # The output mostly ends just before the culprit, which has to be divided in any case.
            suspects = self.parts(chunks[done]) if chunks[done].is_divisible_at_will else ()
            self.pending.extendleft(reversed([*(suspects or [chunks[done]]), *chunks[done + 1 :]]))
            yield from self.collect(attempt, done)
        elif not self.runner.has_worked:
            self.runner.require_working()
            if attempt.exit.stop or len(chunks) > 1:
                self.pending.extendleft(reversed(chunks))
            else:
                yield from self.alone(attempt)
        elif attempt.exit.stop and self.has_hung and all(c.is_divisible_at_will for c in chunks):
            # With no marks to go by, each further hang would cost a stall for every halving.
            yield from ((part, CUT_SHORT) for c in chunks for part in c.parts() or [c])
        elif len(chunks) > 1:
            yield from self.attempt(chunks[: len(chunks) // 2])
            yield from self.attempt(chunks[len(chunks) // 2 :])
        else:
            yield from self.alone(attempt)

    def collect(self, attempt: _Attempt[T], count: int) -> Answered[T]:
        """Answers the first `count` chunks, as far as their output and messages are at hand."""
        for index, chunk in enumerate(attempt.chunks[:count]):
            if index >= len(attempt.outputs):
                self.pending.append(chunk)
            elif not _is_blank(attempt.outputs[index]):
                yield from self.answer(chunk, chunk.read(attempt.outputs[index]))
            elif failure := attempt.refusal(index):
                yield from self.answer(chunk, failure)
            elif chunk.is_divisible:
                yield from self.answer(chunk, Failure(Verdict.REJECTED, "1:1: a part of it fails"))
            elif attempt.marked:
                yield from self.alone(_Attempt(self.runner, [chunk], marked=False))
            else:
                self.marked = True
                self.pending.append(chunk)

    def blame(self, attempt: _Attempt[T], chunk: Chunk[T]) -> Answered[T]:
        """An earlier chunk may have done the damage, or chance: a new fault has to come again."""
        failure, confirmed = attempt.death(), self.runner.confirmed
        fault = (failure.verdict, failure.key)
        self.deaths[chunk] += 1
        is_credible = fault in confirmed or (fault == _HANG and chunk.likely in fault)
        if not (chunk.is_divisible or is_credible):
            is_crash = failure.verdict is Verdict.CRASH
            if len(attempt.chunks) > 1 or (is_crash and self.deaths[chunk] < TRIES):
                yield from self.attempt([chunk])
                return
            if failure.kind is not FailureKind.UNLOCATED and self.deaths[chunk] > 1:
                confirmed.add(fault)
        yield from self.answer(chunk, failure if chunk.is_divisible else attempt.death(chunk))

    def alone(self, attempt: _Attempt[T]) -> Answered[T]:
        """Answers a chunk that had a process to itself, from whatever that process left."""
        (chunk,), exit = attempt.chunks, attempt.exit
        if attempt.died:
            yield from self.blame(attempt, chunk)
        elif attempt.marked:
            yield from self.alone(_Attempt(self.runner, [chunk], marked=False))
        elif _is_blank(exit.stdout):
            yield from self.answer(chunk, refusal(exit.stderr, 1))
        else:
            yield from self.answer(chunk, chunk.read(exit.stdout))

    def answer(self, chunk: Chunk[T], answer: T | Failure) -> Answered[T]:
        if not isinstance(answer, Failure):
            self.runner.has_worked = True
        elif not self.runner.has_worked and not is_about_input(answer):
            self.runner.require_working()
        self.runner.failures += isinstance(answer, Failure)
        if isinstance(answer, Failure) and chunk.is_divisible:
            self.marked = True
            self.pending.extendleft(reversed(self.parts(chunk)))
        else:
            self.runner.functions += chunk.functions
            if isinstance(answer, Failure) and answer.verdict in (Verdict.CRASH, Verdict.HANG):
                self.deadly |= {chunk, self.wholes.get(chunk, chunk)}
            if isinstance(answer, Failure) and answer.verdict is Verdict.CRASH:
                self.blamed.add(answer.key)
            if isinstance(answer, Failure) and answer.verdict is Verdict.HANG:
                self.has_hung = self.runner.has_hung = True
        yield chunk, answer
