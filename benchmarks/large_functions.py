"""The cost of `compare` on one small change, in a program and in one ten times as large.

Exits with 1 if a pair is not proved, or if the larger costs more than eleven times as much.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import OPT, foldcheck

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
import large_programs

KINDS: dict[str, tuple[Callable[[int], str], int]] = {
    "layers of a residual model": (large_programs.residual_model, 500),
    "memory ops": (large_programs.memory_ops, 5_000),
    "nested calls": (large_programs.calls, 100),
    "nested loops": (large_programs.loop_nest, 9),
}
TARGET = 11


def seconds(text: str, runs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{side}.mlir") for side in ("before", "after")]
        for path, side in zip(paths, large_programs.sides(text), strict=True):
            path.write_text(side)
        cost = foldcheck("compare", *paths, f"--engine={OPT}", "--jobs=1", best_of=runs)
    if (verdicts := {row["verdict"] for row in cost.document["results"]}) != {"proved"}:
        raise SystemExit(f"a pair was not proved: {sorted(verdicts)}")
    return cost.cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the cheapest of so many counts")
    runs, ratios = parser.parse_args().runs, []
    for kind, (program, size) in KINDS.items():
        small, large = (seconds(program(n), runs) for n in (size, 10 * size))
        ratios.append(large / small)
        sizes = f"{size:,} and {10 * size:,} {kind}"
        print(f"{sizes}: {small:.2f} s and {large:.2f} s, {ratios[-1]:.1f}x", flush=True)
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
