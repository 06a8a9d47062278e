"""`python opt.py ROOT PACKAGE FLAGS...` does with MLIR's Python bindings what `mlir-opt` does.

It takes the flags that foldcheck gives a binary, and answers in the same form. So crashes and hangs
are narrowed as a binary's are. It imports nothing of foldcheck, since it starts for every batch.
"""

import ctypes
import os
import pkgutil
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

_SEPARATOR = "// -----"
_REGISTERS = re.compile(r"register_\w*?(?:(dialects?)|passes)")
_PLACE = re.compile(r'"-":(\d+):(\d+)')
_SETTINGS = ("mlir-", "allow-unregistered-dialect", "split-input-file", "verify-each", "log-")
_FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGBUS)
_SYMBOL = re.compile(r"(.*)\((\w*)\+\w+\) ?\[(0x\w+)\]")
_MAX_FRAMES = 64


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _frame(number: int, symbol: str) -> str:
    """A line of the C library's, in the form of LLVM's."""
    if not (match := _SYMBOL.fullmatch(symbol)):
        return symbol
    module, name, address = match.groups()
    with suppress(OSError):
        demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
        demangle.restype = ctypes.c_char_p
        name = (demangle(name.encode(), None, None, None) or name.encode()).decode()
    return f"#{number} {module.replace(' ', '_')} {address}{f' {name} + 0' if name else ''}"


def _print_stack_on_death() -> Any:
    """As LLVM's tools do, since the frames tell one crash from another. Keep what it returns."""
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "backtrace"):
        return None
    frames = (ctypes.c_void_p * _MAX_FRAMES)()

    @ctypes.CFUNCTYPE(None, ctypes.c_int)  # type: ignore[untyped-decorator]
    def handler(number: int) -> None:
        libc.signal(number, None)
        count = libc.backtrace(frames, _MAX_FRAMES)
        names = ctypes.cast(libc.backtrace_symbols(frames, count), ctypes.POINTER(ctypes.c_char_p))
        lines = [_frame(n, names[n].decode(errors="replace")) for n in range(count)]
        # What stands above the C library's signal frame is this handler.
        first = next((n for n, line in enumerate(lines) if "/libc." in line), 0)
        _say("\n".join(["Stack dump:", *lines[first:]]))
        signal.raise_signal(number)

    libc.backtrace_symbols.restype = ctypes.c_void_p
    for number in _FATAL_SIGNALS:
        libc.signal(number, handler)
    return handler


def _native_modules(package: str) -> Iterator[ModuleType]:
    """The package, its compiled modules, and the modules that those hold."""
    libraries = import_module(f"{package}._mlir_libs")
    yield import_module(package)
    for found in pkgutil.iter_modules(libraries.__path__):
        with suppress(ImportError):
            module = import_module(f"{libraries.__name__}.{found.name}")
            yield module
            yield from (item for item in vars(module).values() if isinstance(item, ModuleType))


def _context(package: str, ir: Any) -> Any:
    """Projects register their dialects on import, or in a function of a context or a registry."""
    context, registry = ir.Context(), ir.DialectRegistry()
    functions = {
        function: bool(match[1])
        for module in _native_modules(package)
        for name, function in vars(module).items()
        if (match := _REGISTERS.fullmatch(name)) and callable(function)
    }
    for function, is_for_dialects in functions.items():
        for arguments in [(context,), (registry,)] if is_for_dialects else [()]:
            with suppress(TypeError, RuntimeError):
                function(*arguments)
                break
    context.append_dialect_registry(registry)
    context.load_all_available_dialects()
    context.enable_multithreading(False)
    return context


class _Opt:
    def __init__(self, root: str, package: str, flags: list[str]) -> None:
        sys.path.append(root)
        self.ir = import_module(f"{package}.ir")
        self.managers = import_module(f"{package}.passmanager").PassManager
        self.context = _context(package, self.ir)
        self.context.allow_unregistered_dialects = "--allow-unregistered-dialect" in flags
        self.flags = flags

    def manager(self, name: str, options: str) -> Any:
        """Raises `ValueError` if there is no such pass."""
        one = f"{name}{{{options}}}" if options else name
        try:
            whole = options if name == "pass-pipeline" else f"builtin.module({one})"
            manager = self.managers.parse(whole, context=self.context)
        except ValueError as error:
            try:
                # The pass may be one for functions.
                manager = self.managers.parse(f"builtin.module(any({one}))", context=self.context)
            except ValueError:
                raise error from None
        manager.enable_verifier("--verify-each=0" not in self.flags)
        return manager

    def text(self, module: Any, is_dump: bool = False) -> str:
        text: bytes = module.operation.get_asm(
            binary=True,
            print_generic_op_form=is_dump or "--mlir-print-op-generic" in self.flags,
            use_local_scope="--mlir-print-local-scope" in self.flags,
        )
        return text.decode(errors="surrogateescape").rstrip("\n") + "\n"

    def dump(self, when: str, module: Any) -> None:
        _say(f"// -----// IR Dump {when} //----- //\n{self.text(module, is_dump=True)}")

    def report(self, error: Any, lines_before: int) -> None:
        for diagnostic in error.error_diagnostics:
            place = _PLACE.search(str(diagnostic.location))
            where = f"<stdin>:{int(place[1]) + lines_before}:{place[2]}" if place else "<unknown>:0"
            _say(f"{where}: error: {diagnostic.message}")

    def output(self, text: str, lines_before: int, passes: list[tuple[str, Any]]) -> str | None:
        try:
            data = text.encode(errors="surrogateescape")
            module = self.ir.Module.parse(text if text.isascii() else data, self.context)
        except self.ir.MLIRError as error:
            self.report(error, lines_before)
            return None
        for name, manager in passes:
            if "--mlir-print-ir-before-all" in self.flags:
                self.dump(f"Before {name}", module)
            try:
                manager.run(module.operation)
            except self.ir.MLIRError as error:
                self.report(error, lines_before)
                self.dump(f"After {name} Failed", module)
                return None
            if "--mlir-print-ir-after-all" in self.flags:
                self.dump(f"After {name}", module)
        return self.text(module)

    def run(self) -> int:
        named = [flag.removeprefix("--").partition("=")[::2] for flag in self.flags]
        if asked := dict(named).get("has-pass"):
            with suppress(ValueError):
                self.manager(asked, "")
                print("yes")
            return 0
        passes = [(n, self.manager(n, value)) for n, value in named if not n.startswith(_SETTINGS)]
        source = sys.stdin.buffer.read().decode(errors="surrogateescape")
        pieces = source.split(_SEPARATOR) if "--split-input-file" in self.flags else [source]
        status = lines_before = 0
        for number, piece in enumerate(pieces):
            output = self.output(piece, lines_before, passes)
            shown = f"{output or ''}\n{_SEPARATOR if number + 1 < len(pieces) else ''}\n"
            sys.stdout.buffer.write(shown.encode(errors="surrogateescape"))
            sys.stdout.buffer.flush()
            status |= output is None
            lines_before += piece.count("\n")
        return status


def main(root: str, package: str, *flags: str) -> int:
    try:
        opt = _Opt(root, package, list(flags))
        _kept = _print_stack_on_death()
        return opt.run()
    except (ImportError, ValueError) as error:
        _say(" ".join(str(error).split()))
        return 2


if __name__ == "__main__":
    status = main(*sys.argv[1:])
    sys.stdout.flush()
    # Tearing down a context takes longer than most batches do.
    os._exit(status)
