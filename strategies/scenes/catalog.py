"""The scenes, and when each can be drawn."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from foldcheck.dialects import Draw
from foldcheck.ir import Program
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.scenes import buffers, tensors


class Scene(NamedTuple):
    """It `needs` this op among the targets. `words` are those that name passes for it."""

    needs: str
    words: tuple[str, ...]
    program: Callable[[Grammar, Draw], Program]


SCENES = {
    "affine nests": Scene("affine.for", ("affine", "loop"), partial(buffers.nests, "affine.for")),
    "scf nests": Scene("scf.for", ("scf", "loop"), partial(buffers.nests, "scf.for")),
    "parallel nests": Scene("scf.parallel", ("parallel",), partial(buffers.nests, "scf.parallel")),
    "carried tensors": Scene("scf.for", ("scf", "loop", "bufferize"), tensors.carried),
    "linalg chains": Scene("linalg.generic", ("linalg",), tensors.structured),
}
