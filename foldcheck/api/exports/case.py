"""A saved finding on its way out. It may come from anyone, so it chooses nothing that runs."""

import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from foldcheck.api.exports.printing import has_unregistered
from foldcheck.campaign.ledger import is_built_in
from foldcheck.campaign.replay import setup_for, trial_again
from foldcheck.campaign.setup import Setup
from foldcheck.campaign.user_inputs import COMPARED
from foldcheck.engines.opt.binary import is_stock, stock_binaries
from foldcheck.engines.opt.engine import OptEngine, opt_engine
from foldcheck.engines.pipelines import split_flags, stages_for
from foldcheck.engines.saved_pipelines import harmless_flags
from foldcheck.errors import FoldcheckError
from foldcheck.findings.finding import Finding
from foldcheck.findings.trials import Trial
from foldcheck.ir import Program
from foldcheck.text import printable

_TOOL = re.compile(r"(\w[\w.+-]*-opt)(?:-[0-9]+)?", re.ASCII)
_GENERIC_OP = re.compile(r'"\w+\.[\w.]+"\(')


class Case:
    """`setup` has the user's options, which outrank the file's."""

    def __init__(self, finding: Finding, setup: Setup) -> None:
        self.finding, self.setup = finding, setup

    def error(self, message: str) -> FoldcheckError:
        return FoldcheckError(printable(f"{self.finding.file}: {message}"))

    @property
    def is_compared(self) -> bool:
        return self.finding.engine == COMPARED

    @property
    def is_of_foldcheck(self) -> bool:
        """Whether no other tool made it, so that none reads the short syntax that it saved."""
        return is_built_in(self.finding.engine) and self.finding.engine != "xdsl"

    @cached_property
    def flags(self) -> tuple[str, ...]:
        """An export is a command that its reader will run, so it gets the care of a replay."""
        if self.setup.pipeline:
            return split_flags(self.setup.pipeline)
        if self.is_compared or not self.finding.pipeline:
            return ()
        own = self.own
        is_pass = own.is_pass if own and own.version == self.finding.version else lambda name: True
        try:
            return harmless_flags(self.finding.pipeline, is_pass)
        except FoldcheckError as error:
            raise self.error(str(error)) from None

    @property
    def tool(self) -> str:
        """The name that a test knows the engine by, with no folder or release."""
        match = _TOOL.fullmatch(Path(self.finding.engine).name)
        return "xdsl-opt" if self.finding.engine == "xdsl" else match[1] if match else "mlir-opt"

    def commands(self, tool: str, file: str, *more: str) -> list[list[str]]:
        """The starts of `tool` that run the pipeline on `file`, each on the output of the last."""
        calls = [[tool, *stage, *more] for stage in stages_for(tool, self.flags)]
        calls[0].insert(1, file)
        return calls

    @cached_property
    def stock(self) -> list[OptEngine]:
        """Each release of `mlir-opt` on `PATH`, the oldest first."""
        return [*map(opt_engine, stock_binaries())]

    @cached_property
    def own(self) -> OptEngine | None:
        """That of the finding's release, if the finding came from an `mlir-opt`."""
        finding = self.finding
        if not (is_stock(finding.engine) or self.is_compared):
            return None
        major = finding.version.partition(".")[0] or str(finding.release)
        same = [engine for engine in self.stock if str(engine.release.major) == major]
        return max(same, key=lambda engine: engine.version == finding.version, default=None)

    @property
    def newest(self) -> OptEngine | None:
        return self.stock[-1] if self.stock else None

    def has_unregistered(self, source: str) -> bool:
        """Where the tool is not here to ask, an op in the generic form is taken for such a one."""
        if (reader := self.own or self.newest) and self.tool == "mlir-opt":
            return has_unregistered(reader, source)
        return bool(_GENERIC_OP.search(source))

    def on(self, spec: str) -> Trial:
        """The finding, replayed. One of `compare` has its input put through the user's passes."""
        if self.is_compared and not self.flags:
            raise self.error(
                "a finding of `compare` names no pass to run; give one with --pipeline"
            )
        finding = replace(self.finding, engine=spec) if self.is_compared else self.finding
        return trial_again(finding, setup_for(finding, spec, self.setup))

    @cached_property
    def public(self) -> Program:
        """The input as the engine got it: a pass may drop a private function."""
        return as_public(self.finding.before)


def as_public(program: Program) -> Program:
    copy = program.clone()
    own = copy.function.attributes
    copy.function.attributes = {key: own[key] for key in own if key != "sym_visibility"}
    return copy
