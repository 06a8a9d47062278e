"""Judges kernels of working size against transformed and damaged versions of them.

Exits with 1 unless 99% of the pairs that mlir-runner-22 tells apart are `wrong`, none of them is
`proved`, no right pair gives a finding, and the interpreter agrees with the runner on those.
"""

import argparse
import sys
from pathlib import Path

from foldcheck.verdicts import Verdict


def main():
    # The helpers in `tests/` import each other by their bare names.
    sys.path.append(str(Path(__file__).parents[1]))
    from tests.kernels.catalogue import kernels
    from tests.kernels.judging import disagreements, judged, summary
    from tests.kernels.pairs import right_pairs, told_apart

    known = {kernel.name: kernel for kernel in kernels()}
    parser = argparse.ArgumentParser(prog="python -m tests.kernels", description=__doc__)
    parser.add_argument("count", type=int, help="how many pairs that the runner tells apart")
    parser.add_argument("folder", nargs="?", default=".foldcheck/kernels", help="keeps the pairs")
    parser.add_argument("--kernel", action="append", default=[], choices=known, help="only this")
    parser.add_argument("--skip-right", action="store_true", help="judge no right pair")
    parser.add_argument("--make-only", action="store_true", help="judge nothing")
    options = parser.parse_args()

    chosen = [known[name] for name in options.kernel]
    right = [] if options.skip_right else right_pairs(options.folder, chosen)
    apart = told_apart(options.folder, options.count, chosen)
    print(f"{len(apart)} pairs that are told apart, {len(right)} right ones", flush=True)
    if options.make_only:
        return 0

    def judge_all(title, pairs, is_miss):
        rows = []
        for row in map(judged, pairs):
            rows.append(row)
            if is_miss(row.verdict):
                print(row, flush=True)
        print(summary(title, rows), flush=True)
        return [row.verdict for row in rows if is_miss(row.verdict)]

    missed = judge_all("told apart", apart, lambda verdict: verdict is not Verdict.WRONG)
    false = judge_all("right", right, lambda verdict: verdict.is_finding)
    if right:
        others = [*disagreements(options.folder, chosen)]
        print(f"the interpreter and the runner disagree on {len(others)}", *others)
        false += others
    is_unsound = not {Verdict.PROVED, Verdict.UNCHANGED}.isdisjoint(missed)
    return int(bool(false) or is_unsound or 100 * len(missed) > len(apart))


if __name__ == "__main__":
    sys.exit(main())
