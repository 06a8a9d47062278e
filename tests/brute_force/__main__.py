"""Compares the judge with brute force on tiny pairs. Exits with 1 if they disagree on any."""

import argparse
import multiprocessing
import sys
from collections import Counter

from tests.brute_force.pairs import FEATURES, examine, pairs

_TRUTHS = ("refuted", "cleared", "open")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.brute_force", description=__doc__)
    parser.add_argument("count", type=int, help="how many distinct pairs")
    parser.add_argument("--start", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1, help="how many processes")
    parser.add_argument(
        "--feature", action="append", default=[], choices=FEATURES, help="only pairs that have it"
    )
    options = parser.parse_args()
    if options.count < 1 or options.jobs < 1:
        parser.error("count and --jobs must be at least 1")

    rows = {name: Counter() for name in (*FEATURES, *_TRUTHS, "all")}
    verdicts = set()
    chosen = pairs(options.count, options.start, options.feature)
    with multiprocessing.Pool(options.jobs) as pool:
        for outcome in pool.imap(examine, chosen, chunksize=20):
            verdicts.add(outcome.verdict)
            counted = ["pairs", outcome.truth.name.lower(), outcome.verdict]
            if outcome.disagrees:
                counted.append("disagree")
                print(outcome, flush=True)
            for name in (*outcome.pair.features(), counted[1], "all"):
                rows[name].update(counted)

    columns = ["pairs", *_TRUTHS, *sorted(verdicts), "disagree"]
    print(" " * 16 + "".join(f"{column:>12}" for column in columns))
    for name, row in rows.items():
        print(f"{name:16}" + "".join(f"{row[column]:12}" for column in columns))
    return 1 if rows["all"]["disagree"] else 0


if __name__ == "__main__":
    sys.exit(main())
