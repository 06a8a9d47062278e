"""foldcheck shares a process with its caller, and leaves what they share as it found it."""

import subprocess
import sys
from pathlib import Path

PROVE = """
import foldcheck
rule = lambda x, y: (x & y) + (x | y), lambda x, y: x + y
assert foldcheck.prove(*rule, types=24).passed
needle = foldcheck.prove(lambda x: x * 12345 == 67890, lambda: False, types=32)
assert needle.findings
"""

STATE = """
import decimal, gc, os, random, resource, signal, sys, warnings
import gmpy2, hypothesis, numpy, z3

z3.set_param(rlimit=987654321, timeout=123456, memory_max_size=4000)
gc.set_threshold(701, 11, 12)
numpy.seterr(all="raise")
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGVTALRM):
    signal.signal(number, print)
signal.setitimer(signal.ITIMER_VIRTUAL, 9000, 9000)

def state():
    return {
        "z3": list(map(z3.get_param, ["ctrl_c", "rlimit", "timeout", "memory_max_size"])),
        "gc": (gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()),
        "recursion": sys.getrecursionlimit(),
        "rlimits": list(map(resource.getrlimit, [resource.RLIMIT_AS, resource.RLIMIT_CORE])),
        "handlers": list(map(signal.getsignal, signal.Signals)),
        "timer": [seconds > 0 for seconds in signal.getitimer(signal.ITIMER_VIRTUAL)],
        "numbers": (numpy.geterr(), repr(gmpy2.get_context()), repr(decimal.getcontext())),
        "random": (random.getstate(), numpy.random.get_state()[1].tolist()),
        "hypothesis": (hypothesis.settings.get_current_profile_name(), repr(hypothesis.settings())),
        "environment": (dict(os.environ), os.getcwd(), list(sys.path)),
    }

before = state()
"""

USE = """
from wide_mul import WideMul
foldcheck.verify(WideMul, examples=5, seed=1)
foldcheck.fuzz("arith", "math", "complex", programs=150, seed=1, jobs=1)
foldcheck.fuzz("arith.addi", programs=50, seed=1, jobs=2)
changed = [name for name, now in state().items() if now != before[name]]
assert not changed, changed
"""


def run(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_settings_of_the_process_are_left_alone(tmp_path):
    example = Path(__file__).parents[2] / "examples" / "wide_mul.py"
    (tmp_path / example.name).write_text(example.read_text())
    run(STATE + PROVE + USE, tmp_path)


def test_the_caller_s_z3_memory_and_settings_cost_no_proof(tmp_path):
    own_use = """
import z3
z3.set_param(timeout=1, proof=True, model=False)
z3.set_param("pp.bv_literals", False)
held = [z3.Context()]
while z3.Z3_get_estimated_alloc_size() >> 20 < 300:
    held.append(z3.Context())
"""
    run(own_use + PROVE, tmp_path)
