"""Proves a pair function by function. A callee with no proof is judged as part of its callers."""

from itertools import chain

from foldcheck.ir import Program
from foldcheck.ir.modules import MODULES
from foldcheck.oracles.kernel.audit import beyond_the_model
from foldcheck.oracles.kernel.verdict import proved_in_parts
from foldcheck.oracles.local.bodies import Bodies
from foldcheck.oracles.local.fragments import Setting
from foldcheck.oracles.local.regions import depth_of_loops, is_local, is_long_reduction
from foldcheck.oracles.local.symbols import Symbols
from foldcheck.oracles.prove.decider import Decider
from foldcheck.semantics.monotony import fragile_in
from foldcheck.semantics.scenario import Options
from foldcheck.verdicts import Judgement

_MANY_OPS = 150
_MANY_CALLS = 8
_DEEP_NEST = 3
_INLINED_LEVELS = 2


def is_flat(program: Program) -> bool:
    """Whether it is one short block of ops with no regions, as most are."""
    body = program.function.regions[0]
    if program.symbols or len(body) > 1 or len(ops := body[0].operations) >= _MANY_OPS:
        return False
    return not any(op.regions for op in ops)


def is_large(program: Program, options: Options) -> bool:
    """Whether running all of it is likely to cost more than finding what changed."""
    if is_flat(program):
        return False
    calls = 0
    for count, op in enumerate(program.walk()):
        calls += op.name == "func.call"
        if count >= _MANY_OPS or calls > _MANY_CALLS:
            return True
        if is_long_reduction(op, options) or (op.regions and depth_of_loops(op) >= _DEEP_NEST):
            return True
    return False


class LocalProof:
    def __init__(
        self, before: Program, after: Program, options: Options, width: int, decider: Decider
    ) -> None:
        self.before, self.after, self.options = before, after, options
        self.index_width, self.decider = width, decider

    def judge(self) -> Judgement | None:
        """`proved`, or else `None`."""
        root, symbols = self.before.name, Symbols(self.before, self.after, self.options)
        if symbols.functions(root) != (self.before.function, self.after.function):
            return None
        if any(beyond_the_model(self.after)):
            return None
        ops = chain(self.before.walk(), self.after.walk())
        if not all(is_local(op, self.options) for op in ops):
            return None
        modules = self.before.function.attributes.get(MODULES)
        has_undef = any(
            op.dialect == "llvm" for top in self.before.tops for op in (top, *top.walk())
        )
        fragile = fragile_in(self.after, self.options.declaration)
        setting = Setting(self.index_width, modules, symbols.may_misalign(), has_undef, fragile)
        bodies = Bodies(symbols, setting, self.decider)
        known = symbols.memo.is_proved.setdefault((self.options, setting), {})
        parts: dict[str, list[Judgement]] = {}
        callers: dict[str, dict[str, None]] = {root: {}}
        levels, pending = {root: 0}, [root]

        def settle(names: list[str], is_proved: bool) -> None:
            known.update(dict.fromkeys(filter(None, map(symbols.functions, names)), is_proved))

        while pending:
            functions = symbols.functions(name := pending.pop())
            assert functions
            if name in symbols.inlined or known.get(functions):
                continue
            if functions not in known and (found := bodies.prove(functions)):
                parts[name], callees = found
                for callee in callees:
                    pending += [] if callee in callers else [callee]
                    callers.setdefault(callee, {})[name] = None
            elif functions in known or levels.get(name, 0) >= _INLINED_LEVELS:
                settle(_with_callers(name, callers), False)
                return None
            elif name == root:
                return None
            else:
                symbols.inlined.add(name)
                levels |= dict.fromkeys(callers[name], levels.get(name, 0) + 1)
                pending += callers[name]
        judgement = proved_in_parts(chain.from_iterable(parts.values()))
        settle([name for name in parts if name not in symbols.inlined], judgement is not None)
        return judgement


def _with_callers(name: str, callers: dict[str, dict[str, None]]) -> list[str]:
    found, left = [name], dict(callers)
    for each in found:
        found += left.pop(each, ())
    return found
