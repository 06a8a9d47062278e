from unittest.mock import patch

import pytest

from foldcheck.semantics.op import declared_by_users


@pytest.fixture(autouse=True)
def own_folder_and_ops(tmp_path, monkeypatch):
    """Findings go to a temporary folder, and the ops that a test declares end with it."""
    monkeypatch.chdir(tmp_path)
    # The seed alone then decides a run, however slow the machine is.
    monkeypatch.setattr("foldcheck.campaign.verify._SECONDS", 1e6)
    with patch.dict(declared_by_users, clear=True):
        yield
