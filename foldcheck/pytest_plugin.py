"""The pytest plugin: options, saved findings as tests, and a summary line.

Every pytest run loads this module, so it imports the rest of foldcheck only when a test needs it,
and it has to load under any pytest and pluggy.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

_FINDING_MARK = b"// foldcheck-format:"
_HEADER_BYTES = 4096
_PROPERTY = "foldcheck"
_VARIABLES = {"engine": "FOLDCHECK_ENGINE", "budget": "FOLDCHECK_BUDGET"}
_modules: dict[ModuleType, None] = {}


class _PlainImports:
    """pytest would rewrite the asserts of a plugin's whole package.

    That slows each import, and takes a second in each run where the result cannot be cached.
    """

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path, target) if name.startswith("foldcheck.") else None


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("foldcheck")
    group.addoption(
        "--foldcheck-engine",
        metavar="E",
        help="the engine of each foldcheck call that names none, and of saved findings",
    )
    group.addoption(
        "--foldcheck-budget",
        metavar="SECONDS",
        type=float,
        help="how long each foldcheck search runs, unless the test gives it a limit",
    )
    parser.addini("foldcheck_engine", "the default of --foldcheck-engine")
    parser.addini("foldcheck_budget", "the default of --foldcheck-budget")
    parser.addini(
        "foldcheck_dialects", "Python files that declare the ops of saved findings", type="paths"
    )


def pytest_configure(config: pytest.Config) -> None:
    """The options travel in the environment, which also reaches the processes of a test."""
    sys.meta_path.insert(0, finder := _PlainImports())
    config.add_cleanup(lambda: sys.meta_path.remove(finder))
    environment = pytest.MonkeyPatch()
    config.add_cleanup(environment.undo)
    for option, variable in _VARIABLES.items():
        value = config.getoption(f"foldcheck_{option}")
        value = config.getini(f"foldcheck_{option}") if value is None else value
        if value != "":
            environment.setenv(variable, str(value))
    if (seed := config.getoption("hypothesis_seed", None)) is not None:
        environment.setenv("FOLDCHECK_VERIFY_SEED", str(seed))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.suffix != ".mlir":
        return None
    with file_path.open("rb") as file:
        is_finding = _FINDING_MARK in file.read(_HEADER_BYTES)
    return SavedFinding.from_parent(parent, path=file_path) if is_finding else None


def pytest_itemcollected(item: pytest.Item) -> None:
    if module := getattr(item, "module", None):
        _modules[module] = None


class SavedFinding(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield Replay.from_parent(self, name="replay")


class Replay(pytest.Item):
    """Passes once the fault is gone. A finding that cannot be judged fails."""

    def runtest(self) -> None:
        from foldcheck.api.replay import replay
        from foldcheck.errors import FoldcheckError
        from foldcheck.report.terminal import finding_text

        try:
            self._adopt_xdsl_dialects()
            report = replay(self.path, dialects=self.config.getini("foldcheck_dialects"))
        except FoldcheckError as error:
            problem = str(error).replace("--engine", "--foldcheck-engine")
        else:
            _count(self, Counter(replayed=1, findings=len(report.findings)))
            if report.passed:
                return
            (result,) = report.results
            problem = "\n".join(map(finding_text, report.findings))
            reason = str(result.reason).replace("--dialect", "the ini option foldcheck_dialects")
            problem = problem or f"{result.verdict}: {reason}"
        pytest.fail(problem, pytrace=False)

    def _adopt_xdsl_dialects(self) -> None:
        """An op class of foldcheck's is known once its module is collected. xDSL's are not."""
        from foldcheck.findings import saved

        if saved.load(self.path).engine == "xdsl":
            from foldcheck.engines.xdsl.dialects import adopt_module

            for module in _modules:
                adopt_module(module)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"saved finding {self.path.name}"


def _count(item: pytest.Item, counts: Counter[str]) -> None:
    """User properties are what `pytest-xdist` brings back from its workers."""
    item.user_properties += [(f"{_PROPERTY}.{name}", count) for name, count in counts.items()]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, None]:
    yield
    if verifier := sys.modules.get("foldcheck.api.verify"):
        _count(item, +verifier.totals)
        verifier.totals.clear()


def pytest_terminal_summary(terminalreporter: Any) -> None:
    totals: Counter[str] = Counter()
    for reports in terminalreporter.stats.values():
        for report in reports:
            if getattr(report, "when", None) == "call":
                for key, count in report.user_properties:
                    if str(key).startswith(f"{_PROPERTY}."):
                        totals[key.partition(".")[2]] += count
    if totals:
        names = ("ops", "programs", "rewrites", "unreached", "replayed", "findings")
        parts = [f"{name} {totals[name]:,}" for name in names if totals[name] or name == "findings"]
        terminalreporter.write_line(f"foldcheck: {', '.join(parts)}")


if pytest.__version__.startswith(("4.", "5.", "6.")):
    # These would stop such a pytest from starting, though its tests may not use foldcheck at all.
    del pytest_addoption, pytest_configure, pytest_collect_file
