from pathlib import Path

import pytest
from campaign.samples import ADD_ZERO, AND_ONE

from foldcheck.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FOLDCHECK_ENGINE", raising=False)
    Path("case.mlir").write_text(ADD_ZERO + AND_ONE)
    return lambda *words: (main(words), *capsys.readouterr())
