"""Prints every speed figure beside its target. Each is a ratio of CPU times from this one run."""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from measure import BARE, FOLDCHECK, INTERFACES, OPT, cost, foldcheck, python, through
from pairs import write_pairs

HERE = Path(__file__).resolve().parent
Row = tuple[str, str, str]
"""The work, its figure and its target."""

# The targets of a search, the share of `--programs` that it gets, and its limit.
_SEARCHES = [
    ("arith", 1, "10x"),
    ("index", 1 / 8, ""),
    ("math complex", 1 / 3, "30x"),
    ("vector", 1 / 4, "30x"),
    ("scf", 1 / 8, "30x"),
    ("tensor linalg memref", 1 / 12, ""),
    ("cf affine", 1 / 12, ""),
]
_SMALL = 10
"""A small input is this many times smaller than a large one."""


class Suite:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder = folder
        self.options = options

    def pairs(self, count: int) -> list[Path]:
        folder = self.folder / f"pairs-{count}"
        if not folder.exists():
            write_pairs(folder, count, self.options.seed, OPT)
        return [folder / "before.mlir", folder / "after.mlir"]

    def compare(self) -> Iterator[Row]:
        large, engine = self.pairs(10_000), ["--engine", OPT]
        yardstick = cost(*BARE, large[0], best_of=5).cpu / 10_000
        yield "The yardstick: bare `mlir-opt-22`, one function", f"{yardstick * 1e6:.0f} µs", ""
        costs = {i: through(i, "compare", *large, engine=OPT, best_of=3) for i in INTERFACES}
        for interface, spent in costs.items():
            figure = f"{spent.cpu / 10_000 / yardstick:.1f} yardsticks a pair"
            yield f"`compare`, 10,000 new pairs, {interface}", figure, "6"
        one = costs["command line"]
        proved = one.document["counts"].get("proved", 0) / 100
        yield "of those pairs, `proved`", f"{proved:.2f}%", "99.9%"
        small = foldcheck("compare", *self.pairs(1000), *engine, best_of=3)
        yield "`compare`, 10,000 pairs against 1,000", f"{one.cpu / small.cpu:.1f}x", "11x"
        if folder := self.options.pairs:
            given = foldcheck(
                "compare", folder / "before.mlir", folder / "after.mlir", *engine, best_of=3
            )
            figure = given.cpu / len(given.document["results"]) / yardstick
            yield "`compare`, the given pairs", f"{figure:.1f} yardsticks a pair", "44 (Alive2)"

    def fuzz(self) -> Iterator[Row]:
        for targets, share, limit in _SEARCHES:
            large = int(self.options.programs * share)
            # An interface adds the same to any search, so one search shows them all.
            yield from self.search(targets, large, INTERFACES[: 3 if share == 1 else 1], limit)
            yield from self.search(targets, large // _SMALL, INTERFACES[:1], "")

    def search(
        self, targets: str, count: int, interfaces: Sequence[str], limit: str
    ) -> Iterator[Row]:
        module, words, seed = self.folder / "searched.mlir", targets.split(), self.options.seed
        recorded = cost(sys.executable, HERE / "searched.py", module, OPT, count, seed, *words)
        total, finished, rewritten = map(int, recorded.output.split())
        bare = cost(*BARE, "--allow-unregistered-dialect", module, best_of=3).cpu * total / finished
        for interface in interfaces:
            spent = through(
                interface, "fuzz", *words, engine=OPT, programs=count, seed=seed, jobs=1
            )
            yield (
                f"`fuzz {targets}`, {count:,} programs, {interface}, against the bare engine",
                f"{spent.cpu / bare:.1f}x; {rewritten / total:.0%} distinct and rewritten",
                limit,
            )

    def engines(self) -> Iterator[Row]:
        rates = {}
        for engine in (OPT, "mlir-opt-19", "mlir-opt-16", "mlir-opt-15", "embedded", "xdsl"):
            spent = foldcheck(
                "fuzz",
                "arith",
                f"--engine={engine}",
                "--budget=10",
                "--jobs=1",
                f"--seed={self.options.seed}",
            )
            rates[engine] = sum(spent.document["counts"].values()) / spent.cpu
            if engine != OPT:
                yield (
                    f"`fuzz arith` on `{engine}`, programs against `{OPT}`'s",
                    f"{rates[engine] / rates[OPT]:.2f}x",
                    "",
                )

    def check(self) -> Iterator[Row]:
        one = self.folder / "one.mlir"
        one.write_text(
            "func.func @f(%x: i32) -> i32 {\n  %c = arith.constant 0 : i32\n"
            "  %r = arith.addi %x, %c : i32\n  return %r : i32\n}\n"
        )
        imports = python("import numpy, z3", best_of=7).cpu
        start = foldcheck("check", one, "--engine", OPT, best_of=7).cpu
        asking = cost(*FOLDCHECK, "--help", best_of=7).cpu
        yield "`--help`, against importing numpy and z3", f"{asking / imports:.2f}x", "0.5x"
        yield "`check` of one function, against the same", f"{start / imports:.2f}x", "1.5x"
        pytest = python("import pytest; pytest.main([])", best_of=3).cpu
        for interface, less in zip(INTERFACES[1:], (0, pytest), strict=True):
            spent = through(interface, "check", one, engine=OPT, best_of=5).cpu - less
            work = f"The same through {interface}{', less its own start' if less else ''}"
            yield work, f"{spent / imports:.2f}x", "1.5x"
        for file in self.options.lit:
            bare = cost(
                *BARE, "--split-input-file", "--allow-unregistered-dialect", file, best_of=5
            ).cpu
            spent = foldcheck("check", file, "--engine", OPT, "--jobs=1").cpu
            yield (
                f"`check {file.name}`, less start-up, against the bare engine",
                f"{(spent - start) / bare:.0f}x",
                "30x",
            )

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
        yield work, f"{verifying / empty:.2f}x; {verifying:.2f} s", "3x; 1 s"

    def messages(self) -> Iterator[Row]:
        sent, received, working, directing = map(
            float, cost(sys.executable, HERE / "messages.py").output.split()
        )
        yield (
            "A late task, and its answer, as sent",
            f"{sent / 1024:.0f} and {received / 1024:.0f} KiB",
            "",
        )
        yield (
            "A worker's time on a task, against the coordinator's",
            f"{working:.1f} s, {directing * 1000:.0f} ms",
            "",
        )

    def scaling(self) -> Iterator[Row]:
        search = ["fuzz", "arith", "--engine", OPT, f"--seed={self.options.seed}"]
        seconds = self.options.seconds
        one, two = (foldcheck(*search, f"--budget={seconds}", f"--jobs={jobs}") for jobs in (1, 2))
        gain = sum(two.document["counts"].values()) / sum(one.document["counts"].values())
        yield f"Programs in {seconds} s, two jobs against one", f"{gain:.2f}x", "1.8x"
        count = self.options.programs // 2
        small, large = (
            foldcheck(*search, f"--programs={n}", "--jobs=1") for n in (count // _SMALL, count)
        )
        yield f"`fuzz`, {count:,} programs against a tenth", f"{large.cpu / small.cpu:.1f}x", "11x"

    def sweep(self) -> Iterator[Row]:
        spent = foldcheck("fuzz", "arith", "--exhaustive", "--engine", OPT, "--jobs=2")
        total = sum(spent.document["counts"].values())
        yield f"The sweep of {total:,} programs at i4, two jobs", f"{spent.wall:.0f} s", "300 s"

    def memory(self) -> Iterator[Row]:
        spent = foldcheck("fuzz", "--engine", OPT, "--budget=600", f"--seed={self.options.seed}")
        yield "Largest worker in ten minutes", f"{spent.own_mebibytes:.0f} MiB", "500 MiB"
        yield "Largest process, an engine that hangs included", f"{spent.mebibytes:.0f} MiB", ""


def main() -> None:
    parts = ["compare", "fuzz", "engines", "check", "files", "verify", "messages", "scaling"]
    parts += ["sweep", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--pairs", type=lambda p: Path(p).resolve(), help="a folder with before.mlir and after.mlir"
    )
    parser.add_argument(
        "--lit", type=lambda p: Path(p).resolve(), nargs="*", default=[], help="test files to check"
    )
    parser.add_argument("--seed", type=int, default=2027, help="another seed gives other inputs")
    parser.add_argument("--programs", type=int, default=100_000)
    parser.add_argument("--seconds", type=int, default=30)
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
