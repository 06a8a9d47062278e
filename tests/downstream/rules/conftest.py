from pathlib import Path

import pytest

import foldcheck


@pytest.fixture(scope="session")
def pdll(tool, opt22):
    if not Path("/usr/lib/llvm-22/include/mlir/IR/OpBase.td").exists():
        pytest.skip("libmlir-22-dev is not installed")
    return tool("mlir-pdll-22")


@pytest.fixture(scope="session")
def proved(pdll):
    """`prove_files`, in this process and with nothing saved."""

    def run(*paths, **options):
        return foldcheck.prove_files(*paths, **{"out": None, "jobs": 1} | options)

    return run
