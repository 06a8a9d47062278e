"""An op chooses once, also where one lane or one trip stands for many."""

import pytest

WIDE = "vector<100xf32>"
LOOP = """
    %zero = arith.constant 0.0 : f32
    %minus = arith.constant -0.0 : f32
    %far = arith.constant 1000 : index
    {outside}
    scf.for %i = %c0 to %n step %c1 {{
      {inside}
      %late = arith.cmpi sgt, %i, %far : index
      %y = arith.select %late, {used} : f32
      "a.use"(%y) : (f32) -> ()
    }}
    return"""
CHOICE = "%x = arith.addf %zero, %zero fastmath<nsz> : f32"
OUTSIDE = LOOP.format(outside=CHOICE, inside="", used="%x, %zero")
INSIDE = LOOP.format(outside="", inside=CHOICE, used="%x, %zero")


@pytest.mark.parametrize(
    ("flags", "old", "new", "verdict"),
    [
        ("nsz", "%x[3]", "%y[3]", "tested"),
        ("none", "%x[3]", "%y[3]", "proved"),
        ("nsz", "constant 5", "constant 6", "proved"),
    ],
)
def test_many_lanes_cannot_copy_the_choices_of_two_ops(edited, flags, old, new, verdict):
    body = f"""
        %x = arith.mulf %a, %a fastmath<{flags}> : {WIDE}
        %y = arith.mulf %a, %a fastmath<{flags}> : {WIDE}
        %dead = arith.constant 5 : index
        %e = vector.extract %x[3] : f32 from {WIDE}
        return %x, %e : {WIDE}, f32"""
    assert edited(f"(%a: {WIDE}) -> ({WIDE}, f32)", body, old, new).verdict == verdict


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (INSIDE, OUTSIDE, "proved"),
        (OUTSIDE, INSIDE, "tested"),
        (INSIDE, INSIDE.replace("%x, %zero", "%minus, %zero"), "proved"),
    ],
    ids=["hoisted", "sunk", "folded"],
)
def test_a_choice_may_leave_a_long_loop_and_not_enter_it(edited, before, after, verdict):
    assert edited("(%n: index)", before, before, after).verdict == verdict


def test_a_choice_before_a_loop_cannot_follow_the_trip(edited):
    body = LOOP.format(outside=CHOICE, inside="", used="%x, %x")
    assert edited("(%n: index)", body, "%x, %x", "%minus, %zero").verdict == "tested"
