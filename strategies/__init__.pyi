from .configurations import fold_configurations as fold_configurations
from .hypothesis_driver import arguments as arguments
from .hypothesis_driver import constants as constants
from .hypothesis_driver import ops as ops
from .hypothesis_driver import programs as programs
from .hypothesis_driver import types as types
