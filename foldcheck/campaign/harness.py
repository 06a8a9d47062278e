"""The harness that a run uses: an engine, and the judge set up for it."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from foldcheck.findings.trials import Harness
from foldcheck.ir import Program
from foldcheck.memory_limit import within_memory_limit
from foldcheck.protocol.engine import Engine
from foldcheck.reasons import Assumption
from foldcheck.verdicts import Judgement

if TYPE_CHECKING:
    from foldcheck.dialects import Op


def harness_for(
    engine: Engine,
    quick: bool = False,
    index_width: int | None = None,
    meanings: Mapping[str, "type[Op]"] | None = None,
    assumptions: frozenset[Assumption] = frozenset(),
) -> Harness:
    """`engine`, judged by refinement under the readings that its release is granted.

    `meanings` outrank the ops of the same names that users have declared.
    """
    from foldcheck.campaign.purity import Purity
    from foldcheck.oracles.refinement import QUICK, THOROUGH, Options, judge

    purity = Purity(engine)
    options = Options(
        engine.readings,
        index_width,
        meanings=(lambda op: meanings.get(op.name)) if meanings else None,
        effort=QUICK if quick else THOROUGH,
        is_registered=lambda name: bool(engine.known_ops([name])),
        is_pure=purity.is_pure,
        has_properties=engine.has_properties,
        assumptions=assumptions,
    )

    def judge_within_memory_limit(before: Program, after: Program) -> Judgement:
        return within_memory_limit(lambda: judge(before, after, options))

    return Harness(
        engine,
        judge_within_memory_limit if quick else partial(judge, options=options),
        purity.expect,
    )
