"""What the protocol requires for a configuration, worked out with no IR and no engine."""

from collections import Counter
from typing import NamedTuple

from foldcheck.protocol.configurations import Entry, FoldConfiguration, Script, Step
from foldcheck.protocol.fold_engine import Form
from foldcheck.protocol.observations import Observation, Outcome

BOUND = 64


class Reply(NamedTuple):
    """One call of a hook: the slots that it gave, and what they come to at each stage."""

    hook: str
    form: Form
    step: Step
    raw: tuple[str, ...]
    normalized: Outcome
    outcome: Outcome


class Dispatch(NamedTuple):
    """`steps` has the step that each hook was at, and `operands` their order, when it began."""

    steps: dict[str, Step]
    operands: tuple[str, ...]
    replies: list[Reply]


class _Error(Exception):
    """Its arguments are the rules that are broken. An engine may name any of them."""


def chained(slots: tuple[str, ...]) -> list[int]:
    """The positions of the slots that name a replaced result."""
    replaced = {f"result:{n}" for n, slot in enumerate(slots) if slot != "keep"}
    return [n for n, slot in enumerate(slots) if slot in replaced]


class Requirements:
    """`observation` is what an engine must show. The rest tells how that comes about.

    `scripts` are the hooks that can run: of the op's folds, only the one that is selected.
    """

    def __init__(self, configuration: FoldConfiguration) -> None:
        self.configuration = configuration
        self.dispatches: list[Dispatch] = []
        self.errors: tuple[str, ...] = ()
        self.folded = Outcome()
        self.hits_bound = False
        self.scripts = configuration.scripts
        self._order = list(range(len(configuration.operands)))
        self._counts: Counter[str] = Counter()
        self._constants: list[tuple[str | None, ...]] = []
        self._calls: list[str] = []
        self._requests: list[str] = []
        try:
            self._check_definition()
            answer = self._answer()
        except _Error as error:
            self.errors = error.args
            answer = Observation(error=self.errors[0])
        replies = [reply for dispatch in self.dispatches for reply in dispatch.replies]
        self.observation = answer._replace(
            calls=tuple(self._calls),
            requests=tuple(self._requests),
            constants=tuple(self._constants),
            changes=sum([reply.step.in_place for reply in replies]),
        )

    def _check_definition(self) -> None:
        forms = {script.form for script in self.configuration.folds}
        one_result = self.configuration.one_result
        _raise_if(
            {
                "form-results-excludes-vector": forms >= {Form.RESULTS, Form.VECTOR},
                "form-results-excludes-one-result": Form.RESULTS in forms and one_result,
                "form-single-needs-one-result": (
                    Form.SINGLE in forms and Form.RESULTS not in forms and not one_result
                ),
            }
        )
        for form in [form for form in Form if form in forms][1:]:
            del self.scripts[f"fold:{form}"]

    def _answer(self) -> Observation:
        entry = self.configuration.entry
        if entry is Entry.LEGACY_TRY_FOLD and self.configuration.prefilled:
            raise _Error("error-results-not-empty")
        once = entry in (Entry.FOLD, Entry.LEGACY_FOLD)
        folded = self.folded = self._dispatch() if once else self._try_fold()
        if entry in (Entry.FOLD, Entry.TRY_FOLD):
            return Observation(outcome=folded)
        if entry in (Entry.MATERIALIZE, Entry.MATERIALIZE_LIVE_ONLY):
            return self._materialize()._replace(outcome=folded)
        if not folded.is_full:
            return Observation(ok=folded.in_place)
        if once:
            return Observation(ok=True, values=folded.slots)
        built = self._materialize()
        return built._replace(listed=built.inserted if built.ok else None)

    def _try_fold(self) -> Outcome:
        if self.configuration.constant:
            return Outcome()
        for steps in range(BOUND):
            last = self._dispatch()
            if last != Outcome(in_place=True):
                self.hits_bound = steps == BOUND - 1 and bool(last.slots)
                break
        else:
            self.hits_bound = True
        return Outcome() if self.hits_bound else Outcome(last.slots, last.in_place or steps > 0)

    def _dispatch(self) -> Outcome:
        steps = {name: script.step(self._counts[name]) for name, script in self.scripts.items()}
        operands = tuple([self.configuration.operands[n] for n in self._order])
        constants = tuple([text[6:] if text.startswith("const:") else None for text in operands])
        replies: list[Reply] = []
        self.dispatches.append(Dispatch(steps, operands, replies))
        in_place = False
        for name, script in self.scripts.items():
            if name == "fallback" and in_place:
                break
            self._counts[name] += 1
            self._calls.append(name)
            self._constants.append(constants)
            replies.append(self._reply(name, script, steps[name], constants))
            slots, bit = replies[-1].outcome
            in_place |= bit
            if slots or (bit and name.startswith("trait")):
                return Outcome(slots, in_place)
        return Outcome((), in_place)

    def _reply(
        self, name: str, script: Script, step: Step, constants: tuple[str | None, ...]
    ) -> Reply:
        if step.rotates:
            self._order = self._order[1:] + self._order[:1]
        form = script.form
        raw = () if step.fails else tuple([self._resolve(slot, constants) for slot in step.slots])
        if raw:
            self._check_slots(form, raw)
        slots = tuple(["keep" if slot == f"result:{n}" else slot for n, slot in enumerate(raw)])
        in_place = step.in_place or (form is Form.SINGLE and raw == ("result:0",))
        normalized = Outcome(slots if set(slots) - {"keep"} else (), in_place)
        dropped = name == "fold:results" and chained(slots)
        outcome = Outcome((), in_place) if dropped else normalized
        return Reply(name, form, step, raw, normalized, outcome)

    def _resolve(self, slot: str, constants: tuple[str | None, ...]) -> str:
        kind, _, index = slot.partition(":")
        if kind == "operand_attr":
            return f"attr:{constants[int(index)]}" if constants[int(index)] else "keep"
        if kind != "operand":
            return slot
        first = self._order[int(index)]
        operand = self.configuration.operands[first]
        return operand if operand.startswith("result") else f"operand:{first}"

    def _check_slots(self, form: Form, raw: tuple[str, ...]) -> None:
        values = [(n, slot) for n, slot in enumerate(raw) if slot.startswith(("result", "operand"))]
        miscounted = len(raw) != self.configuration.results
        mistyped = any(self.type_of(slot) != self.type_of(f"result:{n}") for n, slot in values)
        _raise_if(
            {
                "error-slot-count": miscounted,
                "error-legacy-null": form is Form.VECTOR and "keep" in raw,
                "error-value-type": mistyped and not miscounted,
            }
        )

    def type_of(self, value: str) -> str:
        kind, _, index = value.partition(":")
        if kind == "result":
            return "i64" if int(index) in self.configuration.wide else "i32"
        return "f32" if self.configuration.operands[int(index)] == "arg:f32" else "i32"

    def is_wanted(self, result: int) -> bool:
        """False for a dead result under `live_only`."""
        return self._is_live(result) or self.configuration.entry is not Entry.MATERIALIZE_LIVE_ONLY

    def _is_live(self, result: int) -> bool:
        configuration = self.configuration
        return result in configuration.used or f"result:{result}" in configuration.operands

    @property
    def replaces_dead_result(self) -> bool:
        return any(s != "keep" and not self._is_live(n) for n, s in enumerate(self.folded.slots))

    def _materialize(self) -> Observation:
        configuration = self.configuration
        slots = self.folded.slots or ("keep",) * configuration.results
        wanted = {n: slot for n, slot in enumerate(slots) if slot != "keep" and self.is_wanted(n)}
        built: tuple[str, ...] = ()
        for n, slot in wanted.items():
            kind, _, text = slot.partition(":")
            if kind != "attr":
                continue
            if configuration.no_dialect:
                return Observation(ok=False)
            self._requests.append(f"{text} : {self.type_of(f'result:{n}')}")
            mishap = dict(configuration.materializer).get(text)
            if mishap == "refuse":
                return Observation(ok=False, destroyed=tuple(sorted(built)))
            if mishap:
                wrong_type = mishap == "wrong_type"
                raise _Error("error-constant-type" if wrong_type else "error-not-a-constant")
            wanted[n] = f"const:{text}"
            built += (wanted[n],)
        values = tuple(map(wanted.get, range(len(slots))))
        return Observation(ok=True, values=values, inserted=built)


def _raise_if(conditions: dict[str, bool]) -> None:
    if any(conditions.values()):
        raise _Error(*[rule for rule, holds in conditions.items() if holds])
