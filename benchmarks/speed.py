"""Prints every speed figure beside its target. Each is a ratio of CPU times from this one run."""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from measure import BARE, FOLDCHECK, INTERFACES, OPT, Cost, cost, foldcheck, python, through
from pairs import write_pairs

HERE = Path(__file__).resolve().parent
Row = tuple[str, str, str]
"""The work, its figure and its target."""

_ARITH_PROGRAMS = 40_000
_SEARCHES = {
    "math complex": 5000,
    "vector": 5000,
    "scf": 2000,
    "bufferization": 2000,
    "shape": 3000,
    "tosa": 3000,
    "llvm": 5000,
    "spirv": 5000,
}
"""The targets of a search, and its programs."""
_RELEASED_DIALECTS = "affine arith cf complex func index linalg math memref scf tensor ub vector"
_SECONDS_FOR_A_RATE = 30
_SMALL = 10
"""A small input is this many times smaller than a large one."""


class Suite:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder = folder
        self.options = options
        self.search = {"engine": OPT, "seed": options.seed, "jobs": 1}

    def pairs(self, count: int) -> list[Path]:
        folder = self.folder / f"pairs-{count}"
        if not folder.exists():
            write_pairs(folder, count, self.options.seed, OPT)
        return [folder / "before.mlir", folder / "after.mlir"]

    @cached_property
    def yardstick(self) -> float:
        return cost(*BARE, self.pairs(10_000)[0], best_of=3).cpu / 10_000

    def in_yardsticks(self, spent: Cost, count: int, unit: str) -> str:
        return f"{spent.cpu / count / self.yardstick:.1f} yardsticks a {unit}"

    def compare(self) -> Iterator[Row]:
        yield "The yardstick", f"{self.yardstick * 1e6:.0f} µs", ""
        large = self.pairs(10_000)
        costs = {i: through(i, "compare", *large, engine=OPT, best_of=2) for i in INTERFACES}
        for interface, spent in costs.items():
            figure = self.in_yardsticks(spent, 10_000, "pair")
            yield f"`compare`, 10,000 pairs, {interface}", figure, "4"
        one = costs["command line"]
        yield "Of those, `proved`", f"{one.document['counts'].get('proved', 0) / 100:.2f}%", ""
        small = foldcheck("compare", *self.pairs(1000), "--engine", OPT, best_of=3)
        yield "`compare`, 10,000 pairs against 1,000", f"{one.cpu / small.cpu:.1f}x", "11x"
        if folder := self.options.pairs:
            sides = folder / "before.mlir", folder / "after.mlir"
            given = foldcheck("compare", *sides, "--engine", OPT, best_of=3)
            figure = self.in_yardsticks(given, len(given.document["results"]), "pair")
            yield "`compare`, the pairs that other checkers were timed on", figure, ""

    def check(self) -> Iterator[Row]:
        one = self.folder / "one.mlir"
        one.write_text(
            "func.func @f(%x: i32) -> i32 {\n  %c = arith.constant 0 : i32\n"
            "  %r = arith.addi %x, %c : i32\n  return %r : i32\n}\n"
        )
        imports = python("import numpy, z3", best_of=5).cpu
        start = foldcheck("check", one, "--engine", OPT, best_of=5).cpu
        asking = cost(*FOLDCHECK, "--help", best_of=5).cpu
        yield "`--help`, against importing numpy and z3", f"{asking / imports:.2f}x", "0.5x"
        yield "`check` of one function, against the same", f"{start / imports:.2f}x", "1.5x"
        pytest = python("import pytest; pytest.main([])", best_of=3).cpu
        for interface, less in zip(INTERFACES[1:], (0, pytest), strict=True):
            spent = through(interface, "check", one, engine=OPT, best_of=3).cpu - less
            work = f"The same through {interface}{', less its own start' if less else ''}"
            yield work, f"{spent / imports:.2f}x", "1.5x"
        for file in self.options.lit:
            flags = "--split-input-file", "--allow-unregistered-dialect"
            bare = cost(*BARE, *flags, file, best_of=3).cpu
            spent = foldcheck("check", file, "--engine", OPT, "--jobs=1").cpu
            work = f"`check {file.name}`, less start-up, against the bare engine"
            yield work, f"{(spent - start) / bare:.0f}x", "30x"

    def files(self) -> Iterator[Row]:
        whole, folder = self.pairs(500)[0], self.folder / "files"
        folder.mkdir()
        for n, function in enumerate(re.findall(r"(?ms)^ *func\.func.*?^ *}\n", whole.read_text())):
            (folder / f"{n}.mlir").write_text(function)
        for interface in INTERFACES:
            one, many = (
                through(interface, "check", p, engine=OPT, best_of=3) for p in (whole, folder)
            )
            work = f"`check` of 500 files of one function, {interface}, against one file"
            yield work, f"{many.cpu / one.cpu:.1f}x", "3x"

    def verify(self) -> Iterator[Row]:
        verifying, empty, examples = map(
            float, cost(sys.executable, HERE / "verify_cost.py").output.split()
        )
        work = f"`verify` of one op, against an empty test of as many examples ({examples:.0f})"
        yield work, f"{verifying / empty:.2f}x", "3x"

    def arith(self) -> Iterator[Row]:
        """An interface adds the same to any search, so a small one shows them all."""
        runs = [(INTERFACES[0], _ARITH_PROGRAMS, "12")]
        runs += [(interface, _ARITH_PROGRAMS // _SMALL, "") for interface in INTERFACES]
        for interface, count, target in runs:
            spent = through(interface, "fuzz", "arith", programs=count, **self.search)
            figure = self.in_yardsticks(spent, count, "program")
            yield f"`fuzz arith`, {count:,} programs, {interface}", figure, target

    def dialects(self) -> Iterator[Row]:
        recorded = self.search | {"engine": f"{HERE / 'recorded.py'}:recorded"}
        for targets, count in _SEARCHES.items():
            module = self.folder / f"{targets}.mlir"
            os.environ["RECORD"] = str(module)
            spent = through(INTERFACES[0], "fuzz", *targets.split(), programs=count, **recorded).cpu
            text = module.read_text()
            spent -= sum(map(float, re.findall(r"// seconds: (.*)", text)))
            bare = cost(*BARE, "--allow-unregistered-dialect", module, best_of=3).cpu
            ratio = spent / count / (bare / text.count("// program\n"))
            work = f"`fuzz {targets}`, {count:,} programs, against the bare engine on them"
            yield work, f"{ratio:.0f}x", "20x"

    def released(self) -> Iterator[Row]:
        if not self.options.released:
            return
        flags = [f"--{name}={value}" for name, value in self.search.items()]
        search = ["fuzz", *_RELEASED_DIALECTS.split(), *flags, f"--budget={_SECONDS_FOR_A_RATE}"]
        new = foldcheck(*search)
        old = cost("env", f"PYTHONPATH={self.options.released}", *FOLDCHECK, *search, "--json")
        rates = [sum(each.document["counts"].values()) / each.cpu for each in (new, old)]
        figure = f"{rates[0] / rates[1]:.2f}x; {rates[0]:.0f} and {rates[1]:.0f} a CPU-second"
        yield "Programs of `fuzz`, against the release's on its dialects", figure, "2x"
        counts = [len(each.document["findings"]) for each in (new, old)]
        yield "Findings of the same two runs", f"{counts[0]} and {counts[1]}", ""

    def memory(self) -> Iterator[Row]:
        flags = [f"--seed={self.options.seed}", f"--out={self.options.out or self.folder}"]
        spent = foldcheck("fuzz", "--engine", OPT, "--budget=600", *flags)
        rate = sum(spent.document["counts"].values()) / spent.cpu
        yield "Programs of a ten-minute `fuzz` with no target", f"{rate:.0f} a CPU-second", ""
        yield "Its largest worker", f"{spent.own_mebibytes:.0f} MiB", "500 MiB"
        yield "Its largest process, an engine that hangs included", f"{spent.mebibytes:.0f} MiB", ""


def _path(text: str) -> Path:
    return Path(text).resolve()


def main() -> None:
    parts = ["compare", "check", "files", "verify", "arith", "dialects", "released", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--pairs", type=_path, help="a folder with before.mlir and after.mlir")
    parser.add_argument("--lit", type=_path, nargs="*", default=[], help="test files to check")
    parser.add_argument("--released", type=_path, help="a checkout of the last release")
    parser.add_argument("--out", type=_path, help="keep the ten-minute search's findings here")
    parser.add_argument("--seed", type=int, default=2027, help="another seed gives other inputs")
    options = parser.parse_args()
    print("| Work | Measured | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        suite = Suite(Path(folder), options)
        for part in options.only:
            rows: Callable[[], Iterator[Row]] = getattr(suite, part)
            for row in rows():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
