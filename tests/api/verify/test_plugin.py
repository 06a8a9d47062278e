import re
import subprocess
import sys
from pathlib import Path

import pytest

import foldcheck
from foldcheck import pytest_plugin as plugin

AND = "import foldcheck\ndef test_and(): print('seed', foldcheck.verify('arith.andi').seed)\n"


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout


def test_loading_the_plugin_loads_nothing_heavy():
    code = "import sys, foldcheck.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"foldcheck.ir", "hypothesis", "numpy", "z3"} & set(loaded)


def test_pytest_rewrites_the_asserts_of_a_test_and_not_those_of_foldcheck():
    Path("test_loaders.py").write_text(
        "import foldcheck.ir\n"
        "def test_them():\n"
        "    assert '@pytest_ar' in globals()\n"
        "    assert '@pytest_ar' not in vars(foldcheck.ir)\n"
    )
    assert "1 passed" in run_pytest()


def test_the_engine_option_reaches_verify_and_the_summary_survives_xdist():
    Path("test_and.py").write_text(AND)
    output = run_pytest("-n", "1", "--foldcheck-engine=embedded:and-one")
    assert "wrong: arith.andi" in output
    assert re.search(r"foldcheck: ops 1, programs \d+, rewrites \d+, findings 1", output)


def test_the_seed_and_profile_of_hypothesis_are_honoured():
    Path("test_and.py").write_text(AND)
    Path("conftest.py").write_text(
        "from hypothesis import settings\nsettings.register_profile('long', max_examples=200)"
    )
    short = run_pytest("-s", "--hypothesis-seed=77")
    long = run_pytest("-s", "--hypothesis-seed=77", "--hypothesis-profile=long")
    counts = [
        int(re.search(r"programs ([\d,]+)", out)[1].replace(",", "")) for out in (short, long)
    ]
    assert "seed 77" in short
    assert counts[1] - counts[0] > 600


def test_a_saved_finding_is_a_test_that_fails_until_the_fault_is_gone():
    foldcheck.fuzz(
        "arith.andi", engine="embedded:and-one", programs=300, seed=1, jobs=1, out="saved"
    )
    Path("saved/other.mlir").write_text("// not a finding\n")
    assert "wrong: arith.andi" in run_pytest()
    fixed = run_pytest("--foldcheck-engine=embedded")
    assert "1 passed" in fixed
    assert "foldcheck: replayed 1, findings 0" in fixed


def test_a_saved_finding_knows_the_xdsl_dialect_of_a_test_module():
    pytest.importorskip("xdsl")
    example = Path(__file__).parents[3] / "examples" / "xdsl_dialect.py"
    Path("test_pixel.py").write_text(example.read_text())
    foldcheck.fuzz("test_pixel.py", engine="xdsl", programs=100, seed=0, jobs=1, out="saved")
    assert "wrong: pixel.average" in run_pytest("-k", "replay")


def test_the_plugin_loads_under_pluggy_1_0():
    """Its `hookimpl` has no `wrapper`. `.ci/run` also tries the real one."""
    hooks = [hook.pytest_impl for hook in vars(plugin).values() if hasattr(hook, "pytest_impl")]
    assert hooks and not any(options["wrapper"] for options in hooks)


def test_only_the_public_interface_of_hypothesis_is_used():
    package = Path(foldcheck.__file__).parent
    files = [*package.glob("*.py"), *(f for part in package.iterdir() for f in part.rglob("*.py"))]
    private = re.compile(r"_hypothesis_|hypothesis\.(core|internal)")
    assert [file.name for file in files if private.search(file.read_text())] == []
