from .running import run as run
from .running import Outcome as Outcome
from .refinement import judge as judge
from .refinement import Options as Options
from .invariants import check_invariants as check_invariants
from .invariants import INVARIANTS as INVARIANTS
