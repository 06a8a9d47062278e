import signal

import pytest

from foldcheck.ir import float_type
from foldcheck.oracles.prove import float_solver
from foldcheck.terms import Symbol, float_terms, unknown
from foldcheck.terms.float_layout import layout_of
from foldcheck.terms.term import ordered


@pytest.mark.parametrize("has_bitwuzla", [False, True])
def test_ctrl_c_in_a_solver_ends_the_run_and_spoils_no_later_query(monkeypatch, has_bitwuzla):
    if has_bitwuzla:
        pytest.importorskip("bitwuzla")
    monkeypatch.setattr(float_solver, "has_bitwuzla", lambda: has_bitwuzla)
    f32 = layout_of(float_type("f32").format)
    a, b = (unknown(Symbol(name, 32)) for name in "ab")
    zero, one = (float_terms.number(f32, n) for n in (0.0, 1.0))
    is_negative = float_terms.less(f32, a, zero)
    shrinks = float_terms.less(f32, float_terms.operate("div", f32, a, b), a)
    hard = shrinks & ~is_negative & float_terms.less(f32, zero, b) & float_terms.less(f32, b, one)
    assert float_solver.decide(ordered([is_negative]), 10**5)[a] >> 31
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.03)
            for _ in range(3):
                float_solver.decide(ordered([hard]), 10**6)
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert float_solver.decide(ordered([is_negative & a.ne(0)]), 10**5)[a] >> 31
