"""The sources of a search's programs."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from foldcheck.campaign.search import Batch, Drawn, Source
from foldcheck.protocol.engine import Engine


@dataclass(frozen=True)
class Generated(Source):
    ops: tuple[str, ...]

    def programs(self, engine: Engine, batch: Batch, random: Random) -> Iterator[Drawn]:
        raise NotImplementedError
