from .invariants import INVARIANTS as INVARIANTS
from .invariants import check_invariants as check_invariants
from .refinement import Options as Options
from .refinement import judge as judge
from .refute.running import Outcome as Outcome
from .refute.running import run as run
