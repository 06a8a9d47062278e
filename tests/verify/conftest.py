import pytest

from foldcheck.semantics import registry


@pytest.fixture(autouse=True)
def own_folder_and_ops(tmp_path, monkeypatch):
    """Findings go to a temporary folder, and the ops that a test declares end with it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_declared_by_users", {})
