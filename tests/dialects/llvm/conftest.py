import shutil

import pytest


@pytest.fixture(scope="session")
def llvm22(opt22):
    """LLVM's own optimizer, and the way to it and back."""
    for tool in ("opt-22", "mlir-translate-22"):
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
