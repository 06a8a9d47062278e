"""Prints every speed figure beside its target. Each is a ratio of CPU times from this one run."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import BARE, FOLDCHECK, OPT, cost, foldcheck, python
from pairs import write_pairs

HERE = Path(__file__).resolve().parent
Row = tuple[str, str, str]
"""The work, its figure and its target."""

_DIALECTS = {
    "arith": 10,
    "math complex": 30,
    "vector": 30,
    "scf": 30,
    "tensor linalg memref": None,
    "cf affine": None,
}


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
        call = f"foldcheck.compare(*{[str(path) for path in large]}, engine='{OPT}', jobs=1)"
        test = self.folder / "test_compare.py"
        test.write_text(f"import foldcheck\ndef test():\n    assert {call}.passed\n")
        one = foldcheck("compare", *large, *engine, "--jobs=1", best_of=3)
        proved = one.document["counts"].get("proved", 0) / 100
        for interface, spent in {
            "command line": one,
            "command line, all cores": foldcheck("compare", *large, *engine, best_of=2),
            "Python": python(f"import foldcheck; {call}", best_of=2),
            "pytest": cost(sys.executable, "-m", "pytest", test, best_of=2),
        }.items():
            figure = f"{spent.cpu / 10_000 / yardstick:.1f} yardsticks a pair"
            yield f"`compare`, 10,000 new pairs, {interface}", figure, "6"
        yield "of those pairs, `proved`", f"{proved:.2f}%", "99.9%"
        small = foldcheck("compare", *self.pairs(1000), *engine, "--jobs=1", best_of=3)
        yield "`compare`, 10,000 pairs against 1,000", f"{one.cpu / small.cpu:.1f}x", "11x"
        if folder := self.options.pairs:
            given = foldcheck(
                "compare", folder / "before.mlir", folder / "after.mlir", *engine, best_of=3
            )
            figure = given.cpu / len(given.document["results"]) / yardstick
            yield "`compare`, the given pairs", f"{figure:.1f} yardsticks a pair", "44 (Alive2)"

    def fuzz(self) -> Iterator[Row]:
        module = self.folder / "searched.mlir"
        for targets, target in _DIALECTS.items():
            count = self.options.programs if target == 10 else self.options.programs // 4
            words, seed = targets.split(), str(self.options.seed)
            spent = foldcheck(
                "fuzz",
                *words,
                f"--engine={OPT}",
                f"--programs={count}",
                f"--seed={seed}",
                "--jobs=1",
            )
            recorded = cost(
                sys.executable, HERE / "searched.py", module, OPT, str(count), seed, *words
            )
            total, finished, rewritten = map(int, recorded.output.split())
            bare = (
                cost(*BARE, "--allow-unregistered-dialect", module, best_of=3).cpu
                * total
                / finished
            )
            figure = f"{spent.cpu / bare:.1f}x; {rewritten / total:.0%} distinct and rewritten"
            yield (
                f"`fuzz {targets}`, {count:,} programs, against the bare engine",
                figure,
                f"{target}x" if target else "",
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
        yield (
            f"Largest process after {seconds} s",
            f"{max(one.mebibytes, two.mebibytes):.0f} MiB",
            "500 MiB",
        )
        count = self.options.programs
        small, large = (
            foldcheck(*search, f"--programs={n}", "--jobs=1") for n in (count // 10, count)
        )
        yield f"`fuzz`, {count:,} programs against a tenth", f"{large.cpu / small.cpu:.1f}x", "11x"


def main() -> None:
    parts = ["compare", "fuzz", "engines", "check", "verify", "messages", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--pairs", type=lambda p: Path(p).resolve(), help="a folder with before.mlir and after.mlir"
    )
    parser.add_argument(
        "--lit", type=lambda p: Path(p).resolve(), nargs="*", default=[], help="test files to check"
    )
    parser.add_argument("--seed", type=int, default=2027, help="another seed gives other inputs")
    parser.add_argument("--programs", type=int, default=60_000)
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
