import gc
import weakref

from twin import Scenario, Simulation


def test_finished_runs_do_not_pile_up_while_python_sees_no_cause_to_collect():
    gc.disable()
    try:
        viewpoints = [weakref.ref(Simulation(Scenario(duration=1)).viewpoints["node"]) for _ in range(5)]
        assert sum(each() is not None for each in viewpoints) <= 3
    finally:
        gc.enable()
