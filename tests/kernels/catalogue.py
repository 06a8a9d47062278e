"""The kernels, and what MLIR 22 makes of them.

Comments above a kernel give its `sizes`: each `index` argument and dynamic extent, in order. For
`linalg` they also give the `tiles` and vector `lanes` of the op that is marked `root`. Elsewhere,
`root` and `inner` mark loops for transform scripts.
"""

import re
from pathlib import Path
from typing import NamedTuple

from runner import run_tool

from foldcheck.ir import read_program

_MAPS = """
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
"""
_MARKS = ("root", "inner")
_OP = "!transform.any_op"
_TILE = "--affine-loop-tile=tile-size="
_UNROLL = "--affine-loop-unroll=unroll-factor="
_AFFINE = {
    "tile32": [_TILE + "32"],
    "tile8-separate": [_TILE + "8 separate", "--canonicalize"],
    "tile16-unroll": [_TILE + "16", _UNROLL + "2", "--canonicalize"],
    "unroll4": [_UNROLL + "4"],
    "unroll3-scalrep": [_UNROLL + "3", "--canonicalize", "--affine-scalrep"],
    "fuse": ["--affine-loop-fusion=maximal"],
    "tile-lower": [_TILE + "32", "--lower-affine", "--canonicalize"],
}
# These two take a trip count to be positive, and a vector to end where its buffer does.
_STATIC_AFFINE = {
    "coalesce": ["--affine-loop-coalescing"],
    "vectorize": ["--affine-super-vectorize=virtual-vector-size=8 test-fastest-varying=0"],
}


class Kernel(NamedTuple):
    name: str
    family: str
    text: str

    def numbers(self, key):
        line = re.search(f"// {key}: (.*)", self.text)
        return [int(word) for word in line[1].split()] if line else []


def kernels():
    return [
        Kernel(re.search(r"@(\w+)", text)[1], path.stem, text)
        for path in sorted(Path(__file__).parent.glob("*.mlir"))
        for text in path.read_text().split("// -----\n")
    ]


def versions(kernel):
    """The kernel as `before`, and each other program that a transformation makes of it."""
    found = {"before": _transformed(kernel, [])}
    for name, steps in _TRANSFORMATIONS[kernel.family](kernel).items():
        program = _transformed(kernel, steps)
        if program and not any(map(program.same_as, found.values())):
            found[name] = program
    return found


def _transformed(kernel, steps):
    """A step is a flag, or else a line of a script that runs first. `None` if MLIR refuses."""
    flags = [step for step in steps if step.startswith("--")]
    passes = [re.sub("=(.*)", r"{\1}", flag.removeprefix("--")) for flag in flags]
    stages, text = [f"func.func({','.join(passes)})"] * bool(passes), _MAPS + kernel.text
    if lines := [step for step in steps if step not in flags]:
        stages.insert(0, "transform-interpreter")
        text += _script(lines)
    command = ["mlir-opt-22", "--mlir-disable-threading", "--mlir-print-op-generic"]
    done = run_tool([*command, f"--pass-pipeline=builtin.module({','.join(stages)})"], text, 20)
    assert steps or not done.returncode, done.stderr
    if done.returncode:
        return None
    program = read_program(done.stdout)
    for op in program.function.walk():
        op.attributes = {key: value for key, value in op.attributes.items() if key not in _MARKS}
    return program


def _script(lines):
    marked = [
        f"%{mark} = transform.structured.match attributes {{{mark}}} in %all : ({_OP}) -> {_OP}"
        for mark in _MARKS
    ]
    return "\n".join([
        "module attributes {transform.with_named_sequence} {",
        f"transform.named_sequence @__transform_main(%all: {_OP}) {{",
        *marked, *lines, "transform.yield } }",
    ])  # fmt: skip


def _of_affine(kernel):
    jams = {f"jam{n}": [_unrolled("%root", n, "unroll_and_jam")] for n in (2, 3)}
    return _AFFINE | jams | ({} if kernel.numbers("sizes") else _STATIC_AFFINE)


def _unrolled(loop, factor, how="unroll"):
    return f"transform.loop.{how} {loop} {{factor = {factor}}} : {_OP}"


def _of_scf(kernel):
    return {
        "unroll4": [_unrolled("%inner", 4)],
        "unroll7-peel": [_unrolled("%inner", 7), "--scf-for-loop-peeling", "--canonicalize"],
        "jam2": [_unrolled("%root", 2, "unroll_and_jam")],
        "coalesce": ["--affine-loop-coalescing", "--canonicalize"],
        "peel-front": ["--scf-for-loop-peeling=peel-front", "--canonicalize"],
        "tile": ["--scf-parallel-loop-tiling=parallel-loop-tile-sizes=8,32"],
        "fuse": ["--scf-parallel-loop-fusion", "--canonicalize"],
    }


def _tiled(how, sizes, loops=None):
    """Gives the tile as `%t#0`, and the loops around it after that."""
    count = 1 + (loops or sum(map(bool, sizes)))
    types = ", ".join([_OP] * count)
    return (
        f"%t:{count} = transform.structured.{how} %root tile_sizes {sizes} : ({_OP}) -> ({types})"
    )


def _of_linalg(kernel):
    tiles, lanes = kernel.numbers("tiles"), kernel.numbers("lanes")
    found = {
        "tile": [_tiled("tile_using_for", tiles)],
        "tile-canonicalize": [_tiled("tile_using_for", tiles[::-1]), "--canonicalize"],
        "tile-unroll": [_tiled("tile_using_for", tiles), _unrolled("%t#2", 2), "--canonicalize"],
        "forall": [_tiled("tile_using_forall", tiles[:2], loops=1), "--canonicalize"],
        "tile-fuse": [_tiled("fuse", tiles[:2]), "--canonicalize"],
        "fuse-elementwise": ["--linalg-generalize-named-ops", "--linalg-fuse-elementwise-ops"],
    }
    if lanes:
        vectorized = f"transform.structured.vectorize %t#0 vector_sizes {lanes} : {_OP}"
        found["vectorize"] = [_tiled("tile_using_for", lanes), vectorized, "--canonicalize"]
    if "memref" in kernel.text:
        found["loops-tile"] = ["--convert-linalg-to-affine-loops", _TILE + "16", "--canonicalize"]
    return found


_TRANSFORMATIONS = {"affine": _of_affine, "scf": _of_scf, "linalg": _of_linalg}
