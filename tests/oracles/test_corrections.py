"""The attack's reference: with the corrections, the runner gives what the ops' documents say."""

import pytest
from corrections import corrected
from damage import WITH_REWRITING
from runner import run_natively

from foldcheck.engines import make_engine
from foldcheck.engines.lit import read_file

HEAD = """func.func @f(%v: vector<2xi8>) -> vector<2xi8> {
  %zero = arith.constant 0 : index
  %pad = arith.constant 9 : i8
  %t = arith.constant dense<[5, 6]> : tensor<2xi8>
  %c = arith.constant dense<[10, 20]> : vector<2xi8>
  %first = arith.constant dense<[true, false]> : vector<2xi1>
"""
READ = "vector.transfer_read {}, %pad : tensor<2xi8>, vector<2xi8>"
CASES = {
    "no dimension": (
        "%r = vector.multi_reduction <add>, %v, %c [] : vector<2xi8> to vector<2xi8>",
        [11, 22],
    ),
    "masked write": (
        f"""%w = vector.transfer_write %v, %t[%zero], %first : vector<2xi8>, tensor<2xi8>
        %r = {READ.format("%w[%zero]")}""",
        [1, 6],
    ),
    "last index": (
        f"""%far = arith.constant {2**63 - 1} : index
        %r = {READ.format("%t[%far]")}""",
        [9, 9],
    ),
    "bits": (
        """%bits = arith.constant dense<[false, true]> : tensor<2xi1>
        %off = arith.constant false
        %b = vector.transfer_read %bits[%zero], %off : tensor<2xi1>, vector<2xi1>
        %r = arith.extui %b : vector<2xi1> to vector<2xi8>""",
        [0, 1],
    ),
    "wide case": (
        f"""%r = scf.index_switch %zero -> vector<2xi8>
        case {2**32} {{ scf.yield %c : vector<2xi8> }}
        default {{ scf.yield %v : vector<2xi8> }}""",
        [1, 2],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_corrected_op_runs_as_documented(name, opt22, tool, tmp_path):
    tool("mlir-runner-22")
    body, expected = CASES[name]
    (tmp_path / "case.mlir").write_text(f"{HEAD}{body}\nreturn %r : vector<2xi8>\n}}")
    (row,) = read_file(tmp_path / "case.mlir", make_engine(opt22))
    assert run_natively([(corrected(row.program), [[1, 2]])], WITH_REWRITING) == [(expected,)]
