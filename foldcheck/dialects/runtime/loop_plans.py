"""The ways of following a loop. A pair of functions is judged under one after another."""

from typing import Literal


class LoopPlan:
    """How one attempt treats loops, and what it learns about them.

    `short` unrolls a few trips. `induction` runs one trip that stands for all. `long` unrolls as
    far as it can afford, and leaps over the rest. `run` unrolls up to the limit on steps.
    """

    def __init__(self, method: Literal["short", "induction", "long", "run"] = "short") -> None:
        self.method = method
        self.was_cut = False
        self.counted_loop_was_cut = False
        self.constant_loop_was_cut = False
        self.only_refutes = False
        """The input was allowed more than it can do, so finding no difference shows nothing."""
