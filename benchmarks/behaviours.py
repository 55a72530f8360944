"""Catch rates and false alerts in the twin: real detector, rendered pixels, a Pi 4, counted at the gateway.

python benchmarks/behaviours.py {courtyard,incidents,incidents-2fps,traffic,night}... [--first-seed N] [--workers N]
"""

import argparse
import os
import statistics
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

from scenarios import courtyard, farm_night, layouts
from twin import run

# How many seeds each trial takes, and the scenario for one.
TRIALS = {
    "courtyard": (10, lambda seed: courtyard.scenario.model_copy(update={"seed": seed})),
    "incidents": (25, layouts.incidents),
    "incidents-2fps": (25, lambda seed: layouts.incidents(seed, fps=2)),
    "traffic": (12, lambda seed: layouts.busy(seed, "10min")),
    "night": (4, lambda seed: farm_night.night(seed, "2h", intruders_per_hour=10)),
}


def one_run(trial, seed):
    result = run(TRIALS[trial][1](seed))
    missed = [f"{e.kind} at {e.start_s:.0f} s ({e.miss_cause})" for e in result.events if not e.alerted]
    false = [alert for alert in result.alerts if alert.event is None]
    wrong = [f"{alert.kind} at {alert.time_s:.0f} s" for alert in false]
    print(f"  seed {seed}: missed {', '.join(missed) or 'none'}; false {', '.join(wrong) or 'none'}", flush=True)
    return result.events, false, result.simulated_s


def report(trial, runs):
    events, false = [e for run in runs for e in run[0]], Counter(alert.kind for run in runs for alert in run[1])
    clean = sum(not wrong and all(event.alerted for event in seen) for seen, wrong, _ in runs)
    print(f"{trial}: {sum(e.alerted for e in events)} of {len(events)} caught; {clean} of {len(runs)} runs flawless")
    print(f"  {false.total()} false alerts in {sum(run[2] for run in runs) / 3600:.1f} h {dict(false)}")
    for kind, count in sorted(Counter(event.kind for event in events).items()):
        delays_s = [event.latency_s for event in events if event.kind == kind and event.alerted]
        print(f"  {kind}: {len(delays_s)} of {count}, median delay {statistics.median(delays_s or [0]):.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="+", choices=TRIALS)
    parser.add_argument("--first-seed", type=int, default=9101, help="the rules were developed on seeds below 9100")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.workers) as pool:
        for trial in options.trials:
            seeds = range(options.first_seed, options.first_seed + TRIALS[trial][0])
            report(trial, list(pool.map(one_run, [trial] * len(seeds), seeds)))


if __name__ == "__main__":
    main()
