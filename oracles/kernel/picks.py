"""Which bits the source may pick for undef, in answer to the target's picks.

Two things bind the source. For an input, it may pick only what the target has picked for that
input, or else one further value: nothing more is known to be in the input's set. And what it
freezes or chooses is the same for all uses, so that may not follow a live pick of the target.

Each bound pick is given a menu, with a selector. A proof looks for constant selectors that answer
all inputs. Whatever it settles on, it has only taken freedom from the source.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial
from itertools import combinations

from foldcheck.oracles.kernel.refines import Refinement
from foldcheck.oracles.prove.decider import Decider, is_excuse
from foldcheck.oracles.prove.solver import NoModel
from foldcheck.oracles.prove.witness import Witness
from foldcheck.semantics.choices import Life, Pick
from foldcheck.semantics.hidden_operands import terms_in
from foldcheck.semantics.run import EXCUSE, Run
from foldcheck.semantics.undef import follows_undef, is_result, varies
from foldcheck.terms import FALSE, TRUE, Symbol, Term, unknown
from foldcheck.terms.shaped import same
from foldcheck.terms.term import UNKNOWN, ordered, rewrite

_ROUNDS = 10
_MOST_TERMS = 14
_CHOICE = Pick(Life.FROZEN)
"""Any other choice is made once, and of any bits."""


def _unknowns(formula: Term) -> list[Term]:
    """With those that stand in the names of results, in the order that they were made."""
    found: set[Term] = set()
    roots = [formula]
    while new := {term for term in ordered(roots) if term.op is UNKNOWN} - found:
        found |= new
        roots = [x for term in new if is_result(term.value) for x in terms_in(term.value.name)]
    return sorted(found, key=lambda term: term.serial)


class Picks:
    """Those of both sides that bear on `formula`, which holds where the refinement fails."""

    def __init__(self, refinement: Refinement, formula: Term) -> None:
        old, new = refinement.source.run, refinement.target.run
        unknowns, self.formula = _unknowns(formula), formula
        self.own = {t: _pick_of(old, t.value) for t in unknowns if is_excuse(t.value)}
        self.others = {
            t: new.record.picks[t.value] for t in unknowns if t.value in new.record.picks
        }
        self.has_live = any(pick.life is Life.LIVE for pick in self.others.values())
        # What stands for each lane of a large shape is more than one choice can follow.
        self.may_follow = not new.record.has_late_choices
        self.may_follow &= all(term.value.role != "lane" for term in unknowns)
        self._is_live = partial(varies, new)
        self._menus: dict[Symbol, tuple[Term, Pick, list[Term]]] = {}

    def is_like_one_value(self, *, was_copied: bool) -> bool:
        """Whether a proof for inputs that are single values holds for sets of them too.

        It does if the target picks once from each, and the source can follow that at each use.
        """
        rooted = [(term, pick.root) for term, pick in self.others.items() if pick.root]
        for (a, root), (b, other) in combinations(rooted, 2):
            if root == other and same(a.args, b.args) is not FALSE:
                return False
        fixed = [pick for pick in self.own.values() if pick.life is Life.FROZEN]
        return not self.has_live or all(was_copied and not pick.root for pick in fixed)

    def has_answer(self, decider: Decider, restricted: Callable[[Term], Term]) -> bool:
        """`restricted` takes from the source's other choices what they may not follow."""
        formula = self._with_menus()
        selectors = {selector.value for selector, _, _ in self._menus.values()}
        chosen: Witness | NoModel = Witness()
        escapes = TRUE
        for number in range(_ROUNDS):
            if isinstance(chosen, NoModel):
                break
            found = decider.satisfy_for_all(restricted(chosen.fix(formula, selectors.__contains__)))
            if isinstance(found, NoModel):
                return found is NoModel.IMPOSSIBLE
            case = found.fix(formula, lambda symbol: not is_excuse(symbol))
            escapes &= ~_apart(case, number, selectors)
            chosen = decider.satisfy(escapes)
        # The selector of a pick that is made at each use may also follow the inputs.
        once = {self._menus[t.value][0].value for t in self.own if self._is_early(t)}
        last = restricted(Witness().fix(formula, once.__contains__))
        return bool(selectors - once) and decider.satisfy_for_all(last) is NoModel.IMPOSSIBLE

    def _is_early(self, term: Term) -> bool:
        return self.has_live and self.own[term].life is Life.FROZEN

    def _with_menus(self) -> Term:
        """The first entry of a menu is the target's pick or choice that comes at the same turn."""
        turns: Counter[Hashable] = Counter()
        for term, pick in self.own.items():
            if pick.root or self._is_early(term):
                menu = self._of_input(term, pick) if pick.root else self._fixed(term.width)
                alike = [x for x in menu if x.op is UNKNOWN and self.others.get(x, _CHOICE) == pick]
                alike = alike or menu
                key = tuple(alike)
                first = alike[turns[key] % len(alike) :][:1] if alike else []
                turns[key] += 1
                menu = [*dict.fromkeys(first + menu)]
                selector = Symbol(("selector", term.value), len(menu).bit_length() or 1, EXCUSE)
                self._menus[term.value] = unknown(selector), pick, menu
        return rewrite(self.formula, self._from_menu)

    def _of_input(self, term: Term, own: Pick) -> list[Term]:
        return [
            other
            for other, pick in self.others.items()
            if pick.root == own.root and same(term.args, other.args) is not FALSE
            if own.life is not Life.FROZEN or (pick.life is not Life.LIVE and self.may_follow)
        ]

    def _fixed(self, width: int) -> list[Term]:
        """The target's choices, and the last few terms that are the same at each use."""
        free, fixed = set(self.own), []
        for term in ordered([self.formula]) if self.may_follow else ():
            if not free.isdisjoint(term.args):
                free.add(term)
            elif term.width == width and term not in free and not self._is_live(term):
                fixed.append(term)
        fixed.sort(key=lambda term: term.serial)
        choices = [term for term in fixed if term.op is UNKNOWN and term.value.role == "choice"]
        return choices + [term for term in fixed if term not in choices][-_MOST_TERMS:]

    def _from_menu(self, term: Term) -> Term:
        if term.value not in self._menus:
            return term
        selector, (_, root), menu = self._menus[term.value]
        found = unknown(root._replace(name=("any", root)), term.args) if root else term.lift(0)
        for number, entry in enumerate(menu):
            found = selector.eq(number).select(
                unknown(entry.value, term.args) if root else entry, found
            )
        return found


def _pick_of(source: Run, symbol: Symbol) -> Pick:
    """An op on undef chooses anew for each value that it may see, as for the sign of a zero."""
    return source.record.picks.get(
        symbol, Pick(Life.LIVE) if follows_undef(source, symbol) else _CHOICE
    )


def _apart(case: Term, number: int, shared: set[Symbol]) -> Term:
    """With unknowns of its own, but for those that all cases share."""

    def renamed(term: Term) -> Term:
        own = term.value._replace(name=(term.value.name, number))
        return term if term.value in shared else unknown(own, term.args)

    return rewrite(case, renamed)
