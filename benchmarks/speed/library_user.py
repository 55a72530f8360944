"""Scripts on the public API: `python -m benchmarks.speed.library_user NAME SITE`. Each prints how much it did."""

import sys
from collections import Counter

import twin


def step(site):
    """A second at a time, with an observer and a look at each step."""
    simulation, heard = twin.Simulation(twin.load(site)), Counter()
    simulation.observers.append(lambda _now_s, _node, message: heard.update([type(message)]))
    while not simulation.finished:
        simulation.advance(1)
        simulation.snapshot()
    return simulation.result().frames * bool(heard)


def loop(site):
    """A second of each of so many seeds as the site lasts seconds. Finished runs must not pile up."""
    scenario = twin.load(site)
    return sum(twin.run(scenario, seed=seed, duration=1).frames for seed in range(int(scenario.duration)))


def radios(site, alerts_per_day):
    return twin.run_radios(twin.load(site), alerts_per_day=float(alerts_per_day)).packets


if __name__ == "__main__":
    print({"step": step, "loop": loop, "radios": radios}[sys.argv[1]](*sys.argv[2:]))
