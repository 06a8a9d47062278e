"""Runs the sections of many files in one start of the engine, before each file is folded.

A start costs as much as a thousand small functions. Only outputs are kept: a section that fails is
run again with its own file, which knows how to narrow the failure down.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from foldcheck.engines.lit.pieces import Piece
from foldcheck.engines.lit.readers import Reader
from foldcheck.engines.lit.trials import excess_in
from foldcheck.engines.pipelines import PipelineError
from foldcheck.engines.text_engine import Text, TextEngine

Errand = tuple[Reader, Sequence[str], Sequence[Piece]]
"""Who is to run some pieces, and with which flags."""


def run_ahead(errands: Iterable[Errand]) -> None:
    groups: dict[tuple[TextEngine, tuple[str, ...]], list[Piece]] = {}
    for reader, flags, pieces in errands:
        if isinstance(reader, TextEngine):
            fitting = [piece for piece in pieces if not excess_in(piece.text)]
            groups.setdefault((reader, tuple(flags)), []).extend(fitting)
    for (engine, flags), pieces in groups.items():
        if len({piece.section.source for piece in pieces}) < 2:
            continue
        texts = {Text(piece.text, piece.seconds): piece for piece in pieces}
        with suppress(PipelineError):
            for text, output in engine.run([*texts], flags):
                assert isinstance(text, Text)
                if isinstance(output, str):
                    texts[text].section.source.outputs[engine, flags, text.text] = output
