"""Measures the radio and the alert link: python benchmarks/link.py faults | lorasim | crowd"""

import argparse
import statistics
import sys
from collections import Counter

from link_faults import Trial

from twin.network.crowd import run_radios, scatter
from twin.network.lorasim import delivery_rate
from twin.scenario.channel import Channel
from twin.scenario.gateway import Gateway
from twin.scenario.radio import Radio
from twin.scenario.scenario import Scenario

NODES = (50, 64, 100, 120, 200, 500, 1000)
# What LoRaSim 0.2.1 delivers with its full collision check: the mean of 5 seeds of about 4,000 packets.
LORASIM = {
    0: (0.875, 0.836, 0.760, 0.720, 0.583, 0.280, 0.107),
    1: (0.955, 0.947, 0.913, 0.894, 0.836, 0.631, 0.412),
    4: (0.905, 0.877, 0.815, 0.777, 0.665, 0.365, 0.159),
}


def faults(seeds):
    count, failed, fullest = Counter(), 0, 0.0
    for seed in seeds:
        trial = Trial(seed).run()
        count, failed, fullest = count + trial.count, failed + bool(trial.failures), max(fullest, trial.fullest)
        if trial.failures:
            print(f"seed {seed}: {trial.failures[:3]}")
    print(*(f"{name}: {number}" for name, number in sorted(count.items())), sep="\n")
    print(f"The fullest hour used {fullest:.4f} of its allowance. {failed} of {len(seeds)} schedules failed.")
    return failed


def lorasim(seeds):
    worst = 0.0
    for experiment, expected in LORASIM.items():
        rates = [statistics.mean(delivery_rate(experiment, nodes, seed=seed) for seed in seeds) for nodes in NODES]
        worst = max(worst, *(abs(rate - theirs) for rate, theirs in zip(rates, expected, strict=True)))
        print(experiment, *(f"{rate:.3f} ({theirs:.3f})" for rate, theirs in zip(rates, expected, strict=True)))
    print(f"The largest difference is {worst:.3f}.")
    return worst > 0.03


def crowd(seeds):
    for seed in seeds:
        nodes = scatter(1000, 1000, Radio(sf=7, heartbeat="1h"), seed=seed)
        channel = Channel(exponent=2.25, extra_loss_db=25)
        print(run_radios(Scenario(seed=seed, nodes=nodes, gateway=Gateway(at=(0, 0, 10)), channel=channel)))


if __name__ == "__main__":
    measures = {"faults": (faults, 1000), "lorasim": (lorasim, 5), "crowd": (crowd, 1)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int)
    given = parser.parse_args()
    measure, usual = measures[given.measure]
    sys.exit(bool(measure(range(given.first_seed, given.first_seed + (given.seeds or usual)))))
