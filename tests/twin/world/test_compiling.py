import subprocess
import sys

import numpy as np

from twin.world.projection import look_up

LOOK_EAST = """
import sys, numpy as np
from twin.world.projection import look_up

print(look_up(np.arange(50).reshape(5, 10), np.array([1.0, 0, 0])), "numba.np.arraymath" in sys.modules)
"""


def test_a_new_process_runs_a_cached_loop_without_setting_up_the_compiler():
    look_up(np.zeros((5, 10)), np.ones(3))
    assert subprocess.check_output([sys.executable, "-c", LOOK_EAST], text=True).split() == ["27.0", "False"]


def test_importing_the_world_loads_no_compiler():
    script = "import sys, twin.world; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False"]
