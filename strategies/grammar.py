"""The one grammar of programs: short chains of ops, each mostly fed by the one before."""

from collections.abc import Sequence

from foldcheck.dialects import Discard, Draw, Op
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.vocabulary import Vocabulary

_GO_ON = (0.85, 0.5, 0.35, 0.3, 0.3)
"""The chance of one more op, after each so far."""


class Grammar(Vocabulary):
    """The programs of a vocabulary."""

    @classmethod
    def for_engine(
        cls, ops: Sequence[type[Op]], engine: Engine, producers: Sequence[type[Op]] = ()
    ) -> "Grammar":
        """Programs that stay within what `engine` reads."""
        return cls(
            ops,
            producers=producers,
            known_ops=engine.known_ops,
            accepts_attribute=engine.accepts_attribute,
            accepts_type=engine.accepts_type,
            is_ahead=engine.is_ahead,
        )

    def program(self, draw: Draw) -> Program:
        """Raises `Discard` where the draws lead nowhere."""
        if not self.ops:
            raise Discard
        builder = FunctionBuilder(self, draw)
        if self.producers and draw.chance(0.5):
            builder.grow(draw.integer(1, 2), self.producers)
        builder.grow(1)
        for chance in _GO_ON:
            if not draw.chance(chance):
                break
            builder.grow(1)
        return builder.finish()
