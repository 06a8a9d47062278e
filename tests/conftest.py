import json
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

import foldcheck
from foldcheck.ir.declarations import declared_constants
from foldcheck.semantics import registry
from foldcheck.terms.term import forget

settings.register_profile("project", derandomize=True, deadline=None, database=None)
settings.load_profile("project")


def _installed(name):
    if shutil.which(name) is None:
        pytest.skip(f"{name} is not installed")
    return name


@pytest.fixture(scope="session")
def tool():
    """Gives back the name of a program, or skips the test where it is missing."""
    return _installed


@pytest.fixture(scope="session")
def package():
    """As `tool`, for a package. It is not imported: two builds of MLIR cannot share a process."""
    return lambda name: name if find_spec(name) else pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def circt(package):
    return package("pycde")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
        yield


@pytest.fixture(autouse=True)
def new_graph():
    """The judge of an earlier test may have left the table of terms full."""
    forget()


@pytest.fixture(scope="session")
def opt22():
    return _installed("mlir-opt-22")


@pytest.fixture(scope="session", params=[15, 16, 19, 22])
def any_opt(request):
    return _installed(f"mlir-opt-{request.param}")


@pytest.fixture
def undeclared_tosa(monkeypatch):
    """Makes `tosa` a dialect with no meanings: no other in mlir-opt has its folds and lowering."""
    for op in registry.all_ops("tosa"):
        monkeypatch.delitem(registry.built_in, op.name)
    monkeypatch.delitem(declared_constants, "tosa.const")


@pytest.fixture
def save(tmp_path):
    def write(text, name="a.mlir"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def compared_files(opt22, tmp_path):
    """Gives the rows of `compare` on two texts."""

    def run(before, after):
        paths = tmp_path / "before.mlir", tmp_path / "after.mlir"
        for path, text in zip(paths, (before, after), strict=True):
            path.write_text(text)
        return foldcheck.compare(*paths, out=None, jobs=1).results

    return run


def pytest_collection_modifyitems(config, items):
    """Leaves out the tests that an earlier run has listed as passed."""
    if listing := os.environ.get("FOLDCHECK_LEAVE_OUT"):
        passed = set(json.loads(Path(listing).read_text()))
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in passed])
        items[:] = [item for item in items if item.nodeid not in passed]


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(session.config, "workerinput"):
        return
    skipped = reporter.stats.get("skipped", [])
    if listing := os.environ.get("FOLDCHECK_PASSED_TESTS"):
        passed = {report.nodeid for report in reporter.stats.get("passed", [])}
        Path(listing).write_text(json.dumps(sorted(passed - {report.nodeid for report in skipped})))
    if os.environ.get("FOLDCHECK_NO_SKIPS") and skipped:
        reporter.write_line("\nFOLDCHECK_NO_SKIPS is set, and tests were skipped")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
