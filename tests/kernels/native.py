"""Runs many versions of one kernel in one start of mlir-runner-22, on arrays in files.

Each runs in a fork of its own, so it gets the arguments fresh, and its crash costs no other.
"""

import math
import resource
import signal
import subprocess
import tempfile

import numpy as np
from corrections import corrected
from runnable import lowerable
from runner import LOWERING, PLAIN, run_module

from foldcheck.ir import INDEX, FloatType, MemRefType, StringAttr

CRASH = "crash"

_IDENTITY = " function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops"
_LOWERING = [
    flag + _IDENTITY * flag.startswith("--one-shot")
    for flag in LOWERING
    if flag != "--arith-expand"
]
_CPU_SECONDS_EACH = 1
_SECONDS_EACH = 20
_FATAL = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL)
_LIBC = """
func.func private @fork() -> i32
func.func private @wait(i64) -> i32
func.func private @alarm(i32) -> i32
func.func private @setrlimit(i32, i64) -> i32
func.func private @signal(i32, i64) -> i64
func.func private @_exit(i32)
func.func private @pread(i32, i64, i64, i64) -> i64
func.func private @pwrite(i32, i64, i64, i64) -> i64
"""


def arguments_for(program, sizes, seed=0):
    """No two elements are equal, where their type has room. Floats lie within 1/4 and 1 in size."""
    random, sizes = np.random.default_rng(seed), iter(sizes)

    def argument(type):
        if type is INDEX:
            return np.int64(next(sizes))
        shape = [n or next(sizes) for n in type.shape]
        count, width = math.prod(shape), type.element.width
        numbers = random.permutation(count).reshape(shape)
        if not isinstance(type.element, FloatType):
            return (numbers - count // 2).astype(f"int{width}")
        size = 0.25 + 0.75 * (numbers + random.random()) / count
        return (size * random.choice((-1, 1), shape)).astype(f"float{width}")

    return [argument(type) for type in program.type.inputs]


def blank_outputs(program, arguments):
    """A kernel gives its results, or else its memrefs. A dynamic result is like its last input."""
    if not program.type.results:
        return [np.zeros_like(x) for x in arguments if x.shape]
    last = arguments[-1]
    return [
        np.zeros(type.shape if type.is_static else last.shape, last.dtype)
        for type in program.type.results
    ]


def run_all(programs, arguments):
    """For each its outputs, or `CRASH`. `None` if it is invalid, too slow, or cannot be lowered."""
    natives = [corrected(program) for program in programs]
    accepted = lowerable(natives, _LOWERING)
    batch = [each for each in natives if each in accepted]
    outputs = dict(zip(batch, _run_batch(batch, arguments), strict=True))
    return [outputs.get(each) for each in natives]


def _run_batch(programs, arguments):
    try:
        return _run(programs, arguments) if programs else []
    except (AssertionError, subprocess.TimeoutExpired):
        if not (half := len(programs) // 2):
            return [None]
        return _run_batch(programs[:half], arguments) + _run_batch(programs[half:], arguments)


def _run(programs, arguments):
    blanks = blank_outputs(programs[0], arguments)
    # A record is the status of the fork, a mark that it got to its end, and its outputs.
    fields = [(f"out{n}", x.dtype, x.shape) for n, x in enumerate(blanks)]
    record = np.dtype([("status", "i4"), ("done", "i4"), *fields])
    with tempfile.TemporaryFile() as file:
        file.write(bytes(len(programs) * record.itemsize))
        file.write(b"".join(x.tobytes() for x in arguments if x.shape))
        file.flush()
        text = _Driver(file.fileno(), record).module(programs, arguments)
        run_module(text, _LOWERING, 20 + len(programs), pass_fds=[file.fileno()])
        file.seek(0)
        rows = np.fromfile(file, record, len(programs))
    return [
        [row[name] for name, *_ in fields]
        if row["done"] and not row["status"]
        else (CRASH if row["status"] & 0x7F in _FATAL else None)
        for row in rows
    ]


def _buffer(type):
    return type.text.replace("tensor", "memref")


class _Driver:
    def __init__(self, descriptor, record):
        self.descriptor, self.record, self.lines = descriptor, record, []

    def new(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def number(self, value, type="i64"):
        return self.new(f"arith.constant {int(value)} : {type}")

    def address(self, buffer, type):
        address = self.new(f"memref.extract_aligned_pointer_as_index {buffer} : {type} -> index")
        return self.new(f"arith.index_cast {address} : index to i64")

    def two_words(self, value):
        """The address of a pair of them, such as a soft and a hard limit."""
        type = "memref<2xi64>"
        cells = self.new(f"memref.alloc() : {type}")
        self.lines.append(f"linalg.fill ins({self.number(value)} : i64) outs({cells} : {type})")
        return self.address(cells, type)

    def move(self, function, address, size, offset):
        words = self.number(self.descriptor, "i32"), address, self.number(size), self.number(offset)
        self.new(f"func.call @{function}({', '.join(words)}) : (i32, i64, i64, i64) -> i64")

    def module(self, programs, arguments):
        type, offset, given = programs[0].type, len(programs) * self.record.itemsize, []
        # LLVM's handlers would print a trace, and may wait for ever on a corrupted heap.
        for number in _FATAL:
            words = f"{self.number(number, 'i32')}, {self.number(0)}"
            self.new(f"func.call @signal({words}) : (i32, i64) -> i64")
        for value, of in zip(arguments, type.inputs, strict=True):
            if of is INDEX:
                given.append(self.number(value, "index"))
                continue
            pairs = zip(value.shape, of.shape, strict=True)
            extents = ", ".join(self.number(n, "index") for n, fixed in pairs if not fixed)
            given.append(self.new(f"memref.alloc({extents}) : {_buffer(of)}"))
            self.move("pread", self.address(given[-1], _buffer(of)), value.nbytes, offset)
            offset += value.nbytes
        one, status, limits = map(self.two_words, (1, 0, _CPU_SECONDS_EACH))
        for n, program in enumerate(programs):
            function, name = program.function, StringAttr(f"f{n}")
            function.attributes = {**function.attributes, **PLAIN, "sym_name": name}
            start, child = n * self.record.itemsize, self.new("func.call @fork() : () -> i32")
            zero = self.number(0, "i32")
            self.lines.append(f"scf.if {self.new(f'arith.cmpi eq, {child}, {zero} : i32')} {{")
            self.new(f"func.call @alarm({self.number(_SECONDS_EACH, 'i32')}) : (i32) -> i32")
            cpu = self.number(resource.RLIMIT_CPU, "i32")
            self.new(f"func.call @setrlimit({cpu}, {limits}) : (i32, i64) -> i32")
            self.call(f"f{n}", type, given, start)
            self.move("pwrite", one, 4, start + 4)
            self.lines.append(f"func.call @_exit({zero}) : (i32) -> ()\n}}")
            self.new(f"func.call @wait({status}) : (i64) -> i32")
            self.move("pwrite", status, 4, start)
        head = f"func.func @main() attributes {{passthrough = {PLAIN['passthrough']}}} {{"
        return "\n".join([*map(str, programs), _LIBC, head, *self.lines, "return\n}"])

    def call(self, name, type, given, start):
        rows = list(zip(given, type.inputs, strict=True))
        values = ", ".join(
            value
            if of is INDEX or isinstance(of, MemRefType)
            else self.new(f"bufferization.to_tensor {value} restrict : {_buffer(of)} to {of}")
            for value, of in rows
        )
        call = f"func.call @{name}({values}) : {type}"
        if type.results:
            (of,), result = type.results, self.new(call)
            shown = [(self.new(f"bufferization.to_buffer {result} : {of} to {_buffer(of)}"), of)]
        else:
            self.lines.append(call)
            shown = [(value, of) for value, of in rows if of is not INDEX]
        for n, (value, of) in enumerate(shown):
            field, offset = self.record.fields[f"out{n}"]
            self.move("pwrite", self.address(value, _buffer(of)), field.itemsize, start + offset)


def are_apart(expected, actual):
    """Beyond rounding: by a thousandth of the element, and of the array's usual size."""
    return actual is CRASH or not all(
        np.allclose(new, old, rtol=1e-3, atol=1e-3 * np.abs(old).mean())
        if old.dtype.kind == "f"
        else np.array_equal(old, new)
        for old, new in zip(expected, actual, strict=True)
    )
