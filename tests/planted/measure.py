"""Runs default `verify` on each sound op and each planted bug, under ten seeds.

python tests/planted/measure.py [--seeds N] [--first-seed N] [--only PATTERN]
"""

import argparse
import re
import runpy
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import foldcheck
from foldcheck.engines.user_modules import load_module
from foldcheck.semantics.op import declared_by_users

HERE = Path(__file__).parent
BUGS = runpy.run_path(str(HERE / "bugs.py"))["BUGS"]


class Case(NamedTuple):
    """With no `bug`, the op is sound."""

    dialect: str
    op: str
    bug: object = None

    def __str__(self):
        return f"{self.dialect}.{self.op}:{self.bug.name if self.bug else 'sound'}"


def cases():
    for dialect, bugs in BUGS.items():
        source = (HERE / f"{dialect}.py").read_text()
        for op in re.findall(r"^class (\w+)\(foldcheck.Op, name", source, re.MULTILINE):
            yield Case(dialect, op)
        yield from (Case(dialect, bug.op, bug) for bug in bugs)


def load(case, folder):
    """The op class, from a copy of its dialect that has the bug."""
    source = (HERE / f"{case.dialect}.py").read_text()
    if case.bug:
        assert source.count(case.bug.right) == 1, case
        source = source.replace(case.bug.right, case.bug.wrong)
    path = Path(folder, re.sub(r"\W", "_", str(case)) + ".py")
    path.write_text(source)
    return getattr(load_module(str(path)), case.op)


def outcome(op, seed):
    """`passed`, the kind of finding, or else why the run failed."""
    try:
        foldcheck.verify(op, seed=seed, out=None)
    except AssertionError as error:
        return str(error.report.findings[0].kind) if error.report.findings else str(error)
    return "passed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a regular expression for the cases")
    options = parser.parse_args()
    seeds, misses = range(options.first_seed, options.first_seed + options.seeds), 0
    with tempfile.TemporaryDirectory() as folder:
        for case in [case for case in cases() if re.search(options.only, str(case))]:
            declared_by_users.clear()
            op, seconds, others = load(case, folder), [], []
            for seed in seeds:
                start = time.process_time()
                if (found := outcome(op, seed)) != ("wrong" if case.bug else "passed"):
                    others.append(f"seed {seed}: {found[:200]}")
                seconds.append(time.process_time() - start)
            misses += len(others)
            cost = f"mean {sum(seconds) / len(seeds):.1f} s, most {max(seconds):.1f} s"
            right = f"{len(seeds) - len(others)}/{len(seeds)}"
            print(f"{case!s:52} {right:>5}  {cost}", *others, sep="  ", flush=True)
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
