"""Fuzzes the reader of the generic form, which may raise only its own error.

pip install atheris && python tests/ir/fuzz_reader.py -max_total_time=300
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["foldcheck.ir"]):
    from foldcheck.ir import print_operation, programs_in, read_operations

from foldcheck.dialects import Discard
from foldcheck.errors import ReadError
from foldcheck.semantics import registry
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar

UNUSUAL = """#m = affine_set<(d0)[s0] : (d0 - s0 mod 2 >= 0)>
!t = tensor<*xcomplex<f16>>
"a.b"()[^bb1] <{r = dense_resource<x> : tensor<2xi8>}> {s = #m, "k\\22" = [1.5, {t = !t}, @"f"],
 h = dense<"0x01"> : tensor<3xi1>, p = sparse<[[0]], 1.0> : vector<2xf32>} : () -> () loc("a":1:2)
{-# dialect_resources: { builtin: { x: "0x010000000102" } } #-}"""


def read(data):
    text = data.decode(errors="surrogateescape")
    with suppress(ReadError):
        for op in read_operations(text):
            print_operation(op)
        list(programs_in(read_operations(text)))


def main():
    grammar = Grammar(registry.all_ops())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "unusual").write_text(UNUSUAL)
        for seed in range(200):
            with suppress(Discard):
                Path(folder, str(seed)).write_text(str(grammar.program(SeededDraw(seed))))
        atheris.Setup([*sys.argv, "-max_len=2000", "-timeout=5", folder], read)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
