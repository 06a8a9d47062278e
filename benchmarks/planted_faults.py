"""The CPU time until `fuzz`, with no target, reports each planted fault of the embedded engine.

Each is sought with a plain search, and with the sound engine as `--baseline`. One that has found
nothing by `--budget` is a miss, and counts as the whole budget. The default budget on one
core is that of a default run on two.
"""

import argparse
import statistics
import time

import foldcheck
from foldcheck.campaign.results import Interrupted, Report
from foldcheck.engines.embedded import faults


def seconds_to_find(fault: str, baseline: str | None, seed: int, budget: float) -> float | None:
    def stop_if_found(report: Report, share: float | None) -> None:
        if report.findings:
            raise KeyboardInterrupt

    start = time.process_time()
    try:
        foldcheck.fuzz(
            engine=f"embedded:{fault}",
            baseline=baseline,
            seed=seed,
            budget=budget,
            jobs=1,
            out=None,
            progress=stop_if_found,
        )
    except Interrupted as stop:
        if not stop.report.findings:
            raise
        return time.process_time() - start
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--budget", type=float, default=20)
    parser.add_argument("--only", default="", help="a part of the faults' names")
    parser.add_argument("--plain", action="store_true", help="leave out the baseline")
    options = parser.parse_args()
    baselines = [None] if options.plain else [None, "embedded"]
    foldcheck.fuzz(programs=300, seed=0, jobs=1, out=None)  # Loads every dialect.
    names = [f.name for f in faults() if f.command == "fuzz" and options.only in f.name]
    rows = []
    for name, seed in ((name, seed) for seed in options.seeds for name in names):
        rows.append([seconds_to_find(name, b, seed, options.budget) for b in baselines])
        print(f"{name:40} {seed}", *(f"{s:6.1f}" if s else "missed" for s in rows[-1]), flush=True)
    for label, column in zip(("plain", "baseline"), zip(*rows, strict=True), strict=False):
        print(f"{label}: {column.count(None)} of {len(column)} missed")
    if options.plain:
        return
    ratios = [(plain or options.budget) / (beside or options.budget) for plain, beside in rows]
    print(f"with a baseline: {statistics.median(ratios):.1f}x as fast at the median;", end=" ")
    print(f"3x or more in {sum(ratio >= 3 for ratio in ratios)} of {len(ratios)}")


if __name__ == "__main__":
    main()
