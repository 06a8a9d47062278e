from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture
def save(tmp_path):
    def write(text, name="a.mlir"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write
