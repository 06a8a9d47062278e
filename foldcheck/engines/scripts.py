"""Transform scripts: the part of a file that tells `--transform-interpreter` what to do."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from foldcheck.engines.pipelines import INTERPRETER, objection_to
from foldcheck.errors import ReadError
from foldcheck.ir import UNIT, Block, Operation, StringAttr, print_operation, read_operations
from foldcheck.protocol.engine import Failure
from foldcheck.verdicts import Verdict

_RUNS_PASS = "transform.apply_registered_pass"
_PRINT = re.compile(r'^ *"transform\.print"\(.*', re.MULTILINE)


def runs_script(flags: Iterable[str]) -> bool:
    return any(map(INTERPRETER.search, flags))


def script_in(operations: Sequence[Operation]) -> str:
    """The script among a file's ops, as a module to put beside any function; or else nothing."""
    steps = list(_steps(operations))
    attributes = {"transform.with_named_sequence": UNIT}
    module = Operation("builtin.module", attributes=attributes, regions=[[Block((), steps)]])
    return print_operation(module) if steps else ""


def without_script(operations: Sequence[Operation]) -> list[Operation]:
    """What the script acts on. Modules lose their steps in place."""
    for op in operations:
        for block in op.regions[0] if op.name == "builtin.module" and op.regions else ():
            block.operations = without_script(block.operations)
    return [op for op in operations if op.dialect != "transform"]


def _steps(operations: Sequence[Operation]) -> Iterator[Operation]:
    for op in operations:
        if op.dialect == "transform":
            yield op
        elif op.name == "builtin.module":
            for block in op.regions[0] if op.regions else ():
                yield from _steps(block.operations)


def vetted(text: str, is_pass: Callable[[str], bool]) -> str | Failure:
    """`text`, as an engine printed it, if its script runs no pass that a `RUN` line may not.

    What a script prints would land in the engine's output, so its `transform.print`s go.
    """
    try:
        operations = read_operations(text) if _RUNS_PASS in text else []
    except ReadError as error:
        return Failure(Verdict.REJECTED, f"its transform script cannot be read: {error.message}")
    for op in (op for top in operations for op in top.walk() if op.name == _RUNS_PASS):
        name, options = op.attributes.get("pass_name"), op.attributes.get("options", "")
        flag = f"--{name.value if isinstance(name, StringAttr) else name}"
        if len(op.operands) > 1:
            objection: str | None = f"the options of {flag} are not known until it runs"
        else:
            objection = objection_to(f"{flag}={options}", is_pass)
        if objection:
            return Failure(Verdict.REJECTED, f"its transform script was not run: {objection}")
    return _PRINT.sub("", text)
