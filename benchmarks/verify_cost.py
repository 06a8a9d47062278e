"""Prints the CPU seconds of `verify` on one op, of an empty Hypothesis test with as many examples
of the same strategy, and that number of examples. Imports are done before either is timed."""

import runpy
import time
from pathlib import Path

from hypothesis import HealthCheck, given, settings

import foldcheck
from foldcheck.ir import Program


def main() -> None:
    op = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "wide_mul.py"))["WideMul"]
    foldcheck.verify(op, examples=1, seed=0, out=None)
    started = time.process_time()
    programs = foldcheck.verify(op, seed=1, out=None).total
    verifying = time.process_time() - started

    @settings(max_examples=programs, database=None, suppress_health_check=list(HealthCheck))
    @given(foldcheck.strategies.programs(op))
    def empty(program: Program) -> None:
        pass

    started = time.process_time()
    empty()
    print(verifying, time.process_time() - started, programs)


if __name__ == "__main__":
    main()
