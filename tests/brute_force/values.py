"""Values, and the enumeration of what they depend on.

A term is an integer, None for poison, or a tuple that says how to compute one. Terms are evaluated
only on demand, so an input that no branch and no comparison needs is not enumerated.
"""

import operator

BOOLEAN = (False, True)
DOMAINS = {"b": (1, 0, None), "v": (1, 2, 3, 0, None), "x": (2, 3, 1, 0, 4, 5, 6, -1, None)}

MAX_EVALUATIONS = 200_000


class TooLarge(Exception):
    pass


class Decisions:
    """A depth-first walk over all answers to the questions that a computation asks."""

    def __init__(self):
        self.answers = {}
        self.evaluations = 0
        self._untried = []

    def ask(self, question, domain=BOOLEAN):
        if question not in self.answers:
            self.answers[question], *rest = domain
            self._untried.append((question, rest))
        return self.answers[question]

    def advance(self):
        """Moves on to the next set of answers, if there is one."""
        while self._untried:
            question, rest = self._untried[-1]
            if rest:
                self.answers[question] = rest.pop(0)
                return True
            self._untried.pop()
            del self.answers[question]
        return False


def unknown(type_, *question):
    return ("unknown", question, DOMAINS[type_])


def signed(value):
    return value - 4 * (value >= 2)


WRAPPING = {"addi": operator.add, "subi": operator.sub, "muli": operator.mul}
TOTAL = {
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "divui": operator.floordiv,
    "remui": operator.mod,
    "divsi": lambda a, b: int(signed(a) / signed(b)) % 4,
    "mirror": lambda count, index: count - 1 - index,
}
PREDICATES = {
    "eq": operator.eq,
    "ne": operator.ne,
    "ult": operator.lt,
    "slt": lambda a, b: signed(a) < signed(b),
}


def evaluate(term, world):
    """The value of `(name, detail, *operands)`, where `world` answers for the unknowns."""
    if type(term) is not tuple:
        return term
    world.evaluations += 1
    if world.evaluations > MAX_EVALUATIONS:
        raise TooLarge
    name, detail = term[0], term[1]
    if name == "unknown":
        return world.ask(detail, term[2])
    a = evaluate(term[2], world)
    if name == "pure":
        return None if a is None and detail == "strict" else world.ask((name, a), DOMAINS["v"])
    if a is None:
        return None
    if name == "select":
        return evaluate(term[3 if a else 4], world)
    if name == "cast":
        return a % {"b": 2, "v": 4, "x": 2**64}[detail]
    b = evaluate(term[3], world)
    if b is None:
        return None
    if name == "cmpi":
        return int(PREDICATES[detail](a, b))
    if name in TOTAL:
        return TOTAL[name](a, b)
    if name == "shli":
        if b >= 2:
            return None
        exact, exact_signed = a << b, signed(a) << b
    else:
        exact, exact_signed = WRAPPING[name](a, b), WRAPPING[name](signed(a), signed(b))
    overflows = {"": False, "nuw": not 0 <= exact < 4, "nsw": not -2 <= exact_signed < 2}
    return None if overflows[detail] else exact % 4
