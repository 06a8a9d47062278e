"""Runs chunks through a binary, and narrows each failure to its chunk in few process starts.

A batch first goes as it is. After a failure, a *mark* goes between the chunks: a word that is no
op, so the binary reports it at once on its unbuffered standard error. The marks tell which
messages belong to which chunk, and which chunk the binary was in when it died or stalled. A
binary that gives no such sign, such as one behind a script, has its batch halved instead.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Generic

from foldcheck.engines import processes
from foldcheck.engines.opt.binary import START_SECONDS, Binary
from foldcheck.engines.opt.failures import death, has_died, refusal
from foldcheck.engines.pipelines import PipelineError
from foldcheck.engines.text_engine import Chunk, T
from foldcheck.protocol.engine import Failure
from foldcheck.protocol.verdicts import Verdict

COMMON_FLAGS = (
    "--split-input-file",
    "--allow-unregistered-dialect",
    "--mlir-disable-threading",
    "--mlir-print-elementsattrs-with-hex-if-larger=-1",
    "--mlir-print-ir-after-failure",
)
SEPARATOR = "// -----\n"

_MARK = "foldcheck_mark\n"
_MARK_SEEN = b"custom op 'foldcheck_mark'"
_MARK_REPORT = re.compile(r"^.*custom op 'foldcheck_mark'.*\n?", re.MULTILINE)
_SUSPICION_SECONDS = 0.1
_SUSPICION_PER_BYTE = 2e-6
# MLIR 22 scans the whole input again for each chunk.
_MAX_CHUNKS_TIMES_BYTES = 6 * 10**8
# A process start costs as much as giving this many functions a chunk each.
_FUNCTIONS_PER_START = 150


class Runner:
    """A binary with its flags, and what earlier batches have shown of it."""

    def __init__(self, binary: Binary, name: str, flags: Sequence[str]) -> None:
        self.binary = binary
        self.name = name
        self.flags = (*flags, *COMMON_FLAGS)
        self.starts = 0
        self.has_worked = False
        self.confirmed: set[tuple[Verdict, str]] = set()
        self._deaths = self._functions = 0.0

    def run(self, chunks: Sequence[Chunk[T]]) -> Iterator[tuple[Chunk[T], T | Failure]]:
        """An answer for each chunk; and for each of its parts too, if the answer is a failure."""
        self._deaths /= 2
        self._functions /= 2
        return _Batch(self, chunks).answers()

    def count(self, functions: int = 0, deaths: int = 0) -> None:
        self._functions += functions
        self._deaths += deaths

    @property
    def dies_often(self) -> bool:
        return self._deaths >= 1 and self._deaths * _FUNCTIONS_PER_START > self._functions

    def require_working(self) -> None:
        """Raises `PipelineError` if the binary fails even on empty input."""
        if self.has_worked:
            return
        exit = self.binary.ask(*self.flags, input=b"\n")
        if has_died(exit) or exit.status or "module" not in exit.stdout:
            said = " ".join(exit.stderr.split("\n", 2)[:2]).strip()[:300]
            said = death(exit, exit.stderr).reason if has_died(exit) and not said else said
            raise PipelineError(
                f"{self.name} fails even on empty input: {said or 'it prints no module'}; "
                "check --engine and --pipeline"
            )
        self.has_worked = True


class _Attempt(Generic[T]):
    """One start of the binary."""

    def __init__(self, runner: Runner, chunks: list[Chunk[T]], marked: bool) -> None:
        self.chunks = chunks
        self.marked = marked
        texts = [chunk.text.replace("// --", "\\2F/ --") + "\n" for chunk in chunks]
        if marked:
            texts = [_MARK, *[piece for text in texts for piece in (text, _MARK)]]
        self.texts = texts
        runner.starts += 1
        self.exit = processes.run(
            [runner.binary.path, *runner.flags],
            SEPARATOR.join(texts).encode(errors="surrogateescape"),
            self._allowance,
        )
        pieces = ("\n" + self.exit.stdout).replace("\n// -----", "\n\0").split("\0")
        self.is_whole = not has_died(self.exit) and len(pieces) == len(texts)
        if has_died(self.exit):
            pieces.pop()
        self.outputs = pieces[1::2] if marked else pieces
        self.messages = _MARK_REPORT.split(self.exit.stderr)[1:] if marked else []

    def _allowance(self, stdout: bytearray, stderr: bytearray) -> tuple[int, float]:
        marks = stderr.count(_MARK_SEEN)
        if 0 < marks <= len(self.chunks):
            chunk = self.chunks[marks - 1]
            return marks, _suspicion(chunk) if chunk.is_divisible else chunk.allowance()
        if self.marked and len(self.chunks) == 1:
            return marks, START_SECONDS / 2 + self.chunks[0].allowance()
        # Nothing is decided on this evidence: a stall only leads to a closer look.
        done = stdout.count(b"// -----")
        longest = max(map(_suspicion, self.chunks))
        return done, longest + (START_SECONDS / 8 if not done else 0)

    def first_line(self, index: int) -> int:
        earlier = self.texts[: 2 * index + 1 if self.marked else index]
        return 1 + len(earlier) + sum(text.count("\n") for text in earlier)

    def culprit(self) -> int | None:
        """The chunk that the marks show the binary to have been in at its end."""
        index = len(self.messages) - 1
        return index if 0 <= index < len(self.chunks) else None


def _suspicion(chunk: Chunk[T]) -> float:
    return _SUSPICION_SECONDS + _SUSPICION_PER_BYTE * len(chunk.text)


class _Batch(Generic[T]):
    def __init__(self, runner: Runner, chunks: Sequence[Chunk[T]]) -> None:
        self.runner = runner
        self.pending = deque(chunks)
        self.marked = runner.dies_often

    def answers(self) -> Iterator[tuple[Chunk[T], T | Failure]]:
        while self.pending:
            yield from self.attempt(self.take())

    def take(self) -> list[Chunk[T]]:
        chunks: list[Chunk[T]] = []
        size = 0
        while self.pending and len(chunks) * size < _MAX_CHUNKS_TIMES_BYTES / (1 + self.marked):
            chunk = self.pending.popleft()
            if self.runner.dies_often and chunk.is_divisible_at_will and (parts := chunk.parts()):
                self.pending.extendleft(reversed(parts))
            else:
                chunks.append(chunk)
                size += len(chunk.text)
        return chunks

    def attempt(self, chunks: list[Chunk[T]]) -> Iterator[tuple[Chunk[T], T | Failure]]:
        attempt = _Attempt(self.runner, chunks, self.marked)
        died = has_died(attempt.exit)
        self.runner.has_worked |= any("module" in output for output in attempt.outputs)
        if attempt.is_whole:
            yield from self.collect(attempt, len(chunks))
        elif died and (index := attempt.culprit()) is not None:
            self.runner.count(deaths=1)
            self.pending.extendleft(reversed(chunks[index + 1 :]))
            yield from self.blame(attempt, index)
            yield from self.collect(attempt, index)
        elif not self.marked and died and (len(chunks) > 1 or attempt.exit.stop):
            self.marked = True
            done = min(len(attempt.outputs), len(chunks) - 1)
            self.pending.extendleft(reversed(chunks[done:]))
            yield from self.collect(attempt, done)
        elif len(chunks) > 1:
            self.runner.require_working()
            yield from self.attempt(chunks[: len(chunks) // 2])
            yield from self.attempt(chunks[len(chunks) // 2 :])
        else:
            yield from self.alone(attempt)

    def collect(self, attempt: _Attempt[T], count: int) -> Iterator[tuple[Chunk[T], T | Failure]]:
        """Answers the first `count` chunks, as far as their output and messages are at hand."""
        blanks = sum(not output.strip() for output in attempt.outputs[:count])
        for index, chunk in enumerate(attempt.chunks[:count]):
            output = attempt.outputs[index] if index < len(attempt.outputs) else None
            if output and output.strip():
                yield from self.answer(chunk, chunk.read(output))
            elif output is None:
                self.pending.append(chunk)
            elif index < len(attempt.messages):
                failure = refusal(attempt.messages[index], attempt.first_line(index))
                yield from self.answer(chunk, failure)
            elif blanks == 1 and not attempt.marked and attempt.is_whole:
                yield from self.answer(
                    chunk, refusal(attempt.exit.stderr, attempt.first_line(index))
                )
            elif chunk.is_divisible:
                yield from self.answer(chunk, Failure(Verdict.REJECTED, "one of its parts fails"))
            elif attempt.marked:
                yield from self.alone(_Attempt(self.runner, [chunk], marked=False))
            else:
                self.marked = True
                self.pending.append(chunk)

    def blame(self, attempt: _Attempt[T], index: int) -> Iterator[tuple[Chunk[T], T | Failure]]:
        chunk, failure = attempt.chunks[index], death(attempt.exit, attempt.messages[index])
        fault = (failure.verdict, failure.key)
        # An earlier chunk may have done the damage, or the signal may have come from outside.
        if chunk.is_divisible or len(attempt.chunks) == 1 or fault in self.runner.confirmed:
            yield from self.answer(chunk, failure)
            return
        for answered, answer in self.attempt([chunk]):
            repeated = isinstance(answer, Failure) and (answer.verdict, answer.key) == fault
            if repeated and "SIGKILL" not in failure.reason and "heap" not in failure.key:
                self.runner.confirmed.add(fault)
            yield answered, answer

    def alone(self, attempt: _Attempt[T]) -> Iterator[tuple[Chunk[T], T | Failure]]:
        """Answers a chunk that had a process to itself, from whatever that process left."""
        (chunk,), exit = attempt.chunks, attempt.exit
        if attempt.marked and not has_died(exit):
            yield from self.alone(_Attempt(self.runner, [chunk], marked=False))
            return
        if has_died(exit):
            if "Stack dump" not in exit.stderr or "mlir::" not in exit.stderr:
                self.runner.require_working()
            yield from self.answer(chunk, death(exit, exit.stderr))
        elif exit.stdout.strip():
            yield from self.answer(chunk, chunk.read(exit.stdout))
        else:
            self.runner.require_working()
            yield from self.answer(chunk, refusal(exit.stderr, 1))

    def answer(
        self, chunk: Chunk[T], answer: T | Failure
    ) -> Iterator[tuple[Chunk[T], T | Failure]]:
        parts = chunk.parts() if isinstance(answer, Failure) else ()
        if parts:
            self.marked = True
            self.pending.extendleft(reversed(parts))
        else:
            self.runner.count(functions=chunk.functions)
        if (
            isinstance(answer, Failure)
            and answer.key != "no convergence"
            and not self.runner.has_worked
        ):
            if answer.key == "no output" or (
                answer.verdict == Verdict.REJECTED and not answer.reason[:1].isdigit()
            ):
                self.runner.require_working()
        yield chunk, answer
