import gc
import weakref

import pytest

from twin import Scenario, Simulation


@pytest.mark.parametrize(("keys", "runs", "most"), [({"duration": 1}, 5, 3), ({"duration": 60, "fast": True}, 7, 5)])
def test_finished_runs_do_not_pile_up_while_python_sees_no_cause_to_collect(keys, runs, most):
    gc.disable()
    try:
        viewpoints = [weakref.ref(Simulation(Scenario(**keys)).viewpoints["node"]) for _ in range(runs)]
        assert sum(each() is not None for each in viewpoints) <= most
    finally:
        gc.enable()
