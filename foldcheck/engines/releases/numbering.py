"""Enums that the generic form writes as bare numbers, and how an engine shows what each means.

A release may renumber one without a word. So the engine prints each case in custom syntax.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from foldcheck.engines.releases.differences import NEWEST, RMW_KINDS, Release
from foldcheck.engines.releases.respelling import downgrade
from foldcheck.ir import ArrayAttr, IntegerAttr, Operation, print_operation, read_operations


class Numbered(NamedTuple):
    """`cases` are the words of the custom syntax by today's number, with `-` for a gap.

    A sample is an op, its operands' types, its attributes with `{}` for the number, and its
    result's type. Each case is valid in some sample. `ops` and `keys` say where the enum stands.
    """

    name: str
    ops: str
    keys: tuple[str, ...]
    cases: tuple[str, ...]
    samples: tuple[tuple[str, str, str, str], ...]

    def may_be_in(self, text: str) -> bool:
        for key in self.keys:
            if key in text:
                return bool(re.search(f'"(?:{self.ops})"', text))
        return False

    def numbers_on(self, op: Operation) -> Iterator[int]:
        for key in self.keys:
            if (value := op.attributes.get(key)) is not None and re.fullmatch(self.ops, op.name):
                items = value.items if isinstance(value, ArrayAttr) else (value,)
                yield from (item.bits for item in items if isinstance(item, IntegerAttr))


def _table(
    name: str, ops: str, keys: str, cases: str, *samples: tuple[str, str, str, str]
) -> Numbered:
    return Numbered(name, ops, tuple(keys.split()), tuple(cases.split()), samples)


def _comparison(op: str, type: str, cases: str) -> Numbered:
    sample = op, f"{type} {type}", "predicate = {}", "i1"
    return _table(f"the predicates of {op}", re.escape(op), "predicate", cases, sample)


_ON_INTEGERS = "eq ne slt sle sgt sge ult ule ugt uge"
_ON_FLOATS = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
_CONSTRAINED = "llvm.intr.experimental.constrained.fptrunc"

TABLES = (
    _comparison("arith.cmpi", "i32", _ON_INTEGERS),
    _comparison("arith.cmpf", "f32", _ON_FLOATS),
    _comparison("llvm.icmp", "i32", _ON_INTEGERS),
    _comparison("llvm.fcmp", "f32", _ON_FLOATS),
    _table(
        "the rounding modes of arith",
        r"(arith|math)\.\w+",
        "roundingmode",
        "to_nearest_even downward upward toward_zero to_nearest_away",
        ("arith.truncf", "f64", "roundingmode = {} : i32", "f32"),
    ),
    _table(
        "the kinds of memref.atomic_rmw",
        r"memref\.atomic_rmw|affine\.parallel",
        "kind reductions",
        " ".join(RMW_KINDS),
        *[("memref.atomic_rmw", f"{t} memref<{t}>", "kind = {}", t) for t in ("i32", "f32")],
    ),
    _table(
        "the kinds of llvm.atomicrmw",
        r"llvm\.atomicrmw",
        "bin_op",
        "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap "
        "usub_cond usub_sat fmaximum fminimum",
        *[
            ("llvm.atomicrmw", f"!llvm.ptr {t}", "bin_op = {}, ordering = 2", t)
            for t in ("i32", "f32")
        ],
    ),
    _table(
        "the orderings of llvm",
        r"llvm\.(atomicrmw|cmpxchg|fence)",
        "ordering success_ordering failure_ordering",
        "- - monotonic - acquire release acq_rel seq_cst",
        ("llvm.atomicrmw", "!llvm.ptr i32", "bin_op = 0, ordering = {}", "i32"),
    ),
    _table(
        "the overflow flags of llvm",
        r"llvm\.(add|sub|mul|shl|trunc)",
        "overflowFlags",
        "- nsw nuw nuw",
        ("llvm.add", "i32 i32", "overflowFlags = {} : i32", "i32"),
    ),
    _table(
        "the rounding modes of llvm",
        r"llvm\.intr\.experimental\.constrained\.\w+",
        "roundingmode",
        "towardzero tonearest upward downward tonearestaway",
        (_CONSTRAINED, "f64", "roundingmode = {}, fpExceptionBehavior = 0", "f32"),
    ),
    _table(
        "the exception behaviours of llvm",
        r"llvm\.intr\.experimental\.constrained\.\w+",
        "fpExceptionBehavior",
        "ignore",
        (_CONSTRAINED, "f64", "roundingmode = 1, fpExceptionBehavior = {}", "f32"),
    ),
)
_OLD_WORDS = {"maxf": "maximumf", "minf": "minimumf"}


def _function(sample: tuple[str, str, str, str], number: int, release: Release) -> str:
    op, operands, attributes, result = sample
    types = operands.split()
    names = [f"%{n}" for n in range(len(types))]
    arguments = ", ".join(map("{}: {}".format, names, types))
    inputs = f"({', '.join(types)})"
    (function,) = read_operations(
        f'"func.func"() ({{ ^bb0({arguments}): '
        f'%r = "{op}"({", ".join(names)}) <{{{attributes.format(number)}}}> : {inputs} -> {result} '
        f'"func.return"() : () -> () }}) {{function_type = {inputs} -> (), sym_name = "f"}} '
        ": () -> ()"
    )
    return print_operation(downgrade(function, release))


Printer = Callable[[Sequence[str]], Sequence[str | None]]
"""Gives each text in custom syntax, or `None` where the engine refuses it."""


def words_shown(table: Numbered, release: Release, printer: Printer) -> dict[int, set[str]]:
    """For each of today's numbers that the engine takes, the words of what it prints."""
    numbers = [number for number, case in enumerate(table.cases) if case != "-"]
    probes = [(number, sample) for number in numbers for sample in table.samples]
    texts = printer([_function(sample, number, release) for number, sample in probes])
    shown: dict[int, set[str]] = {}
    for (number, (op, *_)), text in zip(probes, texts, strict=True):
        line = (text or "").partition(f"= {op} ")[2].partition("\n")[0]
        # An attribute that the op lacks is printed as it came, in braces.
        if line and not any(f"{key} = {number}" in line for key in table.keys):
            words = [word.removeprefix("_") for word in re.findall(r"\w+", line)]
            shown.setdefault(number, set()).update(_OLD_WORDS.get(word, word) for word in words)
    return shown


def misnumbered(table: Numbered, release: Release, printer: Printer) -> list[int]:
    """The numbers that mean another case to the engine. A newer one has to vouch for each."""
    shown = words_shown(table, release, printer)
    return [
        number
        for number, case in enumerate(table.cases)
        if case != "-"
        and (case not in shown[number] if number in shown else release.major > NEWEST)
    ]
