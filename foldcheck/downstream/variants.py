"""From the instances of an op in examples to many more, which the engine's verifier then sifts."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from random import Random

from foldcheck.dialects import Draw
from foldcheck.engines.pipelines import FOLDS_ONLY
from foldcheck.engines.text_engine import TextEngine
from foldcheck.ir import Program
from foldcheck.ir.single_ops import is_folded_away, the_op
from foldcheck.protocol.engine import Failure
from foldcheck.strategies import variants
from foldcheck.strategies.draws import SeededDraw

Instances = dict[str, list[Program]]
"""Functions of one op, by the op's name."""
_Vary = Callable[[Program, Sequence[Program], Draw], Iterator[Program]]

_MAX_TRIVIAL = 2
_TRIED_PER_ROUND = 2400
_LEAST_TRIED_PER_OP = 40
_MOST_TRIED_PER_OP = 200
_FIRST_BATCH = 50
_GROWTH = 8


def varied(seeds: Instances, engine: TextEngine, deadline: float) -> tuple[Instances, bool]:
    """The instances, and whether there was time for all the work before `deadline`.

    Small shapes replace an example's own where they can, since they chain and prove faster.
    """
    sieve = _Sieve(engine, deadline)
    small = sieve.valid_variants(seeds, variants.variants_in_shape)
    found = {name: small[name] or seeds[name] for name in seeds}
    for vary in (variants.variants_in_element, variants.variants_in_setting):
        more = sieve.valid_variants(found, vary)
        found = {name: _distinct([*found[name], *more[name]]) for name in found}
    return sieve.with_few_trivial(sieve.without_picky(found)), sieve.is_whole


class _Sieve:
    """Asks the engine about instances, for as long as there is time."""

    def __init__(self, engine: TextEngine, deadline: float) -> None:
        self._engine, self._deadline = engine, deadline
        self._size = _FIRST_BATCH if deadline < math.inf else None
        self.is_whole = True

    def _has_time(self) -> bool:
        self.is_whole &= time.time() < self._deadline
        return self.is_whole

    def _answers(
        self, programs: Iterator[Program], flags: Sequence[str] = ()
    ) -> Iterator[tuple[Program, Program | Failure]]:
        """A batch cannot be stopped, so each is cut to half the time left, at the last's pace."""
        while self._has_time():
            start = time.time()
            if not (batch := [*islice(programs, self._size)]):
                return
            yield from zip(batch, self._engine.fold_with(batch, flags), strict=True)
            if self._size:
                now = time.time()
                fitting = len(batch) * (self._deadline - now) / max(2 * (now - start), 1e-6)
                self._size = max(_FIRST_BATCH, min(int(fitting), _GROWTH * self._size))

    def valid_variants(self, known: Instances, vary: _Vary) -> Instances:
        share = min(max(_TRIED_PER_ROUND // len(known), _LEAST_TRIED_PER_OP), _MOST_TRIED_PER_OP)
        tried = _in_turns([_variants(singles, vary, share) for singles in known.values()])
        valid: Instances = {name: [] for name in known}
        faults = set()
        for variant, answer in self._answers(tried):
            # For each way in which the verifier itself dies, one stays for the search to report.
            if isinstance(answer, Failure):
                if not answer.verdict.is_finding or answer.key in faults:
                    continue
                faults.add(answer.key)
            valid[the_op(variant).name].append(variant)
        return valid

    def without_picky(self, found: Instances) -> Instances:
        """Drops those whose verifier takes an argument, but not any constant in its place."""
        singles = [*chain(*found.values())]
        answers = self._answers(map(variants.on_constants, singles))
        picky = {
            single
            for single, (_, answer) in zip(singles, answers, strict=False)
            if isinstance(answer, Failure) and not answer.verdict.is_finding
        }
        return {name: [s for s in some if s not in picky] or some for name, some in found.items()}

    def with_few_trivial(self, found: Instances) -> Instances:
        """Varying makes many that fold by their types alone, such as a cast to the same type."""
        answers = self._answers(chain(*found.values()), FOLDS_ONLY)
        gone = {s for s, after in answers if s.entry.arguments and is_folded_away(s, after)}
        return {
            name: [s for s in some if s not in gone] + [s for s in some if s in gone][:_MAX_TRIVIAL]
            for name, some in found.items()
        }


def _variants(singles: list[Program], vary: _Vary, count: int) -> Iterator[Program]:
    name, seen = the_op(singles[0]).name, set[str]()
    random = Random(name)
    draw = SeededDraw(random.getrandbits(64))
    chosen = random.sample(singles, min(len(singles), count))
    for variant in _in_turns([vary(single, singles, draw) for single in chosen]):
        if (text := str(variant)) not in seen:
            seen.add(text)
            yield variant
        if len(seen) == count:
            return


def _in_turns(sources: Sequence[Iterator[Program]]) -> Iterator[Program]:
    """Each gives its first before any gives its second, so a cut is fair to all."""
    return filter(None, chain.from_iterable(zip_longest(*sources)))


def _distinct(programs: Sequence[Program]) -> list[Program]:
    return list({str(program): program for program in programs}.values())
