"""How an engine's answer differs from the required one, and which differences can cause which."""

from enum import Flag, auto

from foldcheck.oracles.invariants.rules import Evidence


class Symptoms(Flag):
    CRASH = auto()
    MISSED_ERROR = auto()
    FALSE_ERROR = auto()
    CALLS = auto()
    CONSTANTS = auto()
    SIDE_EFFECT = auto()
    SLOTS_LOST = auto()
    SLOTS = auto()
    BIT = auto()
    REQUESTS = auto()
    OK = auto()
    VALUES = auto()
    LISTED = auto()
    INSERTED = auto()
    DESTROYED = auto()

    def account_for(self, other: "Symptoms") -> bool:
        """Whether a slip that shows as these on one case can show as `other` on a larger one."""
        possible = self
        for symptom in self:
            possible |= _CONSEQUENCES.get(symptom, symptom)
        return other in possible


_S = Symptoms
_OF_MATERIALIZING = _S.REQUESTS | _S.OK | _S.VALUES | _S.LISTED | _S.INSERTED | _S.DESTROYED
_OF_SLOTS = _OF_MATERIALIZING | _S.SLOTS | _S.SLOTS_LOST | _S.CALLS | _S.FALSE_ERROR | _S.CRASH
_CONSEQUENCES = {
    _S.MISSED_ERROR: _S.CRASH,
    _S.FALSE_ERROR: _S.CALLS,
    _S.CALLS: _OF_SLOTS | _S.BIT,
    _S.CONSTANTS: _OF_SLOTS,
    _S.SIDE_EFFECT: _OF_SLOTS | _S.CONSTANTS,
    _S.SLOTS_LOST: _OF_SLOTS,
    _S.SLOTS: _OF_SLOTS,
    _S.BIT: _S.CALLS | _S.OK,
    _S.REQUESTS: _OF_MATERIALIZING | _S.FALSE_ERROR,
    _S.OK: _OF_MATERIALIZING,
    _S.VALUES: _S.LISTED | _S.CRASH,
}


def symptoms_of(e: Evidence) -> Symptoms:
    """Only those of the first stage that goes wrong, since later stages work on its mistake."""
    stages: list[dict[Symptoms, object]] = [
        {
            _S.MISSED_ERROR: e.disputed_error and e.want.error,
            _S.FALSE_ERROR: e.disputed_error and e.seen.error,
        },
        {_S.CALLS: e.differs("calls")},
        {_S.CONSTANTS: e.differs("constants"), _S.SIDE_EFFECT: e.differs("intact", "changes")},
        {
            _S.SLOTS_LOST if e.loses_slots else _S.SLOTS: e.seen.outcome and e.slots_differ,
            _S.BIT: e.seen.outcome and e.bit_differs,
        },
        {_S.REQUESTS: e.differs("requests")},
        {_S.OK: e.differs("ok")},
        {
            _S.VALUES: e.differs("values"),
            _S.LISTED: e.differs("listed"),
            _S.INSERTED: e.differs("inserted"),
            _S.DESTROYED: e.differs("destroyed"),
        },
    ]
    found = (Symptoms(sum(s.value for s, shows in stage.items() if shows)) for stage in stages)
    return next(filter(None, found), _S.FALSE_ERROR)
