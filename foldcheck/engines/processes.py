"""Child processes that are held to limits, and that end when foldcheck does, however it ends."""

import math
import os
import resource
import selectors
import signal
import subprocess
import time
import tty
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import Enum
from threading import Thread
from typing import IO, NamedTuple, cast

MAX_MEMORY_BYTES = 2 * 2**30
MAX_OUTPUT_BYTES = 64 * 2**20
"""What an engine may print beyond a multiple of its input."""

_OUTPUT_PER_INPUT = 20
_POLL_SECONDS = 0.15
_HASTY_POLL_SECONDS = 0.03
_IDLE_PER_CPU = 4
_WALL_PER_CPU = 600
_READ_BYTES = 2**16
_TRICKLE_BYTES = 2**10
_TRICKLE_SECONDS = 0.001
_SLEEP_PAST_DEADLINE = 0.4

_deadline = ContextVar("deadline", default=math.inf)


class Stop(Enum):
    """Why foldcheck ended a process."""

    TIME = "did not finish"
    MEMORY = f"used more than {MAX_MEMORY_BYTES >> 30} GiB of memory"
    FLOOD = "printed without end"
    LATE = "was asleep when the budget ran out"


class Exit(NamedTuple):
    """`status` is negative for a signal, and `None` for a process that is still running.

    `filled` is about how many bytes of memory it has touched.
    """

    status: int | None
    stdout: str
    stderr: str
    stop: Stop | None = None
    filled: int = 0


@contextmanager
def until(deadline: float) -> Iterator[None]:
    """Past this `time.time()`, a process may still work, and is no longer waited for asleep."""
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def is_late() -> bool:
    return time.time() > _deadline.get()


@contextmanager
def guarded(command: Sequence[str], symbolizes: bool = False) -> Iterator["Child"]:
    """Runs `command`, with no core dumps, in a process group that does not outlive the block.

    The group's leader waits for a pipe to close, which happens even if this process is killed.
    """
    quick = {} if symbolizes else {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    guard = subprocess.Popen(
        ["/bin/sh", "-c", "read _; kill -s KILL 0"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    with (
        guard,
        subprocess.Popen(
            ["/bin/sh", "-c", 'ulimit -c 0; exec "$@"', "foldcheck", *command],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | quick | {"LC_ALL": "C.UTF-8"},
            process_group=guard.pid,
        ) as process,
    ):
        try:
            yield Child(process)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)
            process.kill()


@contextmanager
def unbuffered_file() -> Iterator[tuple[str, list[str]]]:
    """A path for a child to write to, and after the block what it wrote.

    It is a terminal, since LLVM buffers all else, and a crash loses the buffer.
    """
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    written: list[str] = []

    def drain() -> None:
        with suppress(OSError):  # That is how a terminal tells its end.
            while data := os.read(ours, _READ_BYTES):
                written.append(data.decode(errors="replace"))

    reader = Thread(target=drain, daemon=True)
    reader.start()
    try:
        yield os.ttyname(theirs), written
    finally:
        os.close(theirs)
        reader.join()
        os.close(ours)


def run(
    command: Sequence[str],
    input: bytes,
    allowance: "Allowance",
    patient: bool = True,
    hasty: bool = False,
    symbolizes: bool = False,
) -> Exit:
    """If `patient`, a process that sleeps gets several times as long as one that computes.

    If `hasty`, it is looked at often, since it is expected to overrun a short allowance. If it
    `symbolizes`, it names the frames of a crash, which can take seconds.
    """
    before = _filled_by_children()
    with guarded(command, symbolizes) as child:
        poll = _HASTY_POLL_SECONDS if hasty else _POLL_SECONDS
        exit = child.exchange(input, allowance, _IDLE_PER_CPU if patient else 1, poll)
    return exit._replace(filled=_filled_by_children() - before)


def _filled_by_children() -> int:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt * resource.getpagesize()


Allowance = Callable[[bytearray, bytearray], tuple[int, float]]
"""From the output so far: the step that the process has reached, and that step's CPU seconds."""


class Child:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process
        self._stdin, self._stdout, self._stderr = (
            cast(IO[bytes], pipe) for pipe in (process.stdin, process.stdout, process.stderr)
        )
        os.set_blocking(self._stdin.fileno(), False)

    def exchange(
        self, input: bytes, allowance: Allowance, idle_per_cpu: float, poll: float
    ) -> Exit:
        """Sends `input`, and reads until the process exits."""
        out, err = bytearray(), bytearray()
        unsent = memoryview(input)
        capacity = MAX_OUTPUT_BYTES + _OUTPUT_PER_INPUT * len(input)
        watch = _Watch(self._process.pid, idle_per_cpu, poll)
        stop = None
        with selectors.PollSelector() as selector:
            selector.register(self._stdin, selectors.EVENT_WRITE)
            selector.register(self._stdout, selectors.EVENT_READ, out)
            selector.register(self._stderr, selectors.EVENT_READ, err)
            while not stop:
                if selector.get_map():
                    ready = selector.select(poll)
                    # A stray grandchild may hold the pipes open after the process has gone.
                    if not ready and self._process.poll() is not None and not selector.select(0):
                        break
                else:
                    ready = []
                    with suppress(subprocess.TimeoutExpired):
                        self._process.wait(poll)
                        break
                for key, _ in ready:
                    if key.data is None:
                        unsent = self._send(unsent)
                        if not unsent:
                            selector.unregister(self._stdin)
                            self._stdin.close()
                    elif data := os.read(key.fd, _READ_BYTES):
                        key.data.extend(data)
                        # Standard error comes a word at a time: let some of it gather.
                        if key.data is err and len(data) < _TRICKLE_BYTES:
                            time.sleep(_TRICKLE_SECONDS)
                    else:
                        selector.unregister(key.fileobj)
                if len(out) + len(err) > capacity:
                    stop = Stop.FLOOD
                elif watch.is_due():
                    stop = watch.check(*allowance(out, err))
        stdout, stderr = (data.decode(errors="surrogateescape") for data in (out, err))
        return Exit(self._process.returncode, stdout, stderr, stop)

    def _send(self, data: memoryview) -> memoryview:
        try:
            return data[self._stdin.write(data) or 0 :]
        except BrokenPipeError:
            return data[:0]


class _Watch:
    """Tells a stuck process from one that a busy machine keeps waiting.

    Time counts only while the process computes, or while all of it sleeps. The clock on the wall
    is a last resort, and counts in polls, so that a suspended run loses nothing.
    """

    def __init__(self, pid: int, idle_per_cpu: float, poll: float) -> None:
        self.pid = pid
        self.poll = poll
        self.idle_per_cpu = idle_per_cpu
        self.due = time.monotonic() + self.poll
        self.step: int | None = None
        self.cpu_at_step = self.waited = self.slept = 0.0

    def is_due(self) -> bool:
        return time.monotonic() >= self.due

    def check(self, step: int, seconds: float) -> Stop | None:
        cpu, memory, asleep = _usage(self.pid)
        self.due = time.monotonic() + self.poll
        if memory > MAX_MEMORY_BYTES:
            return Stop.MEMORY
        if step != self.step:
            self.step, self.cpu_at_step, self.waited, self.slept = step, cpu, 0.0, 0.0
            return None
        self.waited += self.poll
        self.slept = self.slept + self.poll if asleep else 0.0
        spent = max(
            cpu - self.cpu_at_step, self.slept / self.idle_per_cpu, self.waited / _WALL_PER_CPU
        )
        # Taken for a stall, a sleep past the deadline would have its batch halved again and again.
        if is_late() and self.slept > min(_SLEEP_PAST_DEADLINE, seconds * self.idle_per_cpu):
            return Stop.LATE
        return Stop.TIME if spent > seconds else None


def _usage(pid: int) -> tuple[float, int, bool]:
    """CPU seconds and resident bytes of a process with its descendants, and whether all sleep."""
    import psutil

    cpu, memory, asleep = 0.0, 0, True
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
                asleep &= process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
    return cpu, memory, asleep


def ending(status: int) -> str:
    """This is the key of a crash that names no frame, so saved findings fix its wording."""
    # A shell that wraps the binary reports its signal as 128 and more.
    number = -status if status < 0 else status - 128
    if number in set(signal.Signals):
        return f"died of {signal.Signals(number).name}"
    return f"exited with status {status}"
