"""How near `plan` comes to the cheapest design, and with what share of the runs of a full search.

    python benchmarks/plan.py FOLDER [--cases 100] [--commands 3]

`ptz-twin sweep` first runs every design of three spaces on every seed, in fast mode, and keeps the runs in FOLDER.
Each case then draws requirements, prices and an optimiser's seed. The search is charged for each run that it asks
for, and for each confirmation. The first cases of the depot also go through `ptz-twin plan`, with its default settings
and the real networks, and the site file that it writes is run. All of it takes about a quarter of an hour of one core.

The search was tuned on the fence and the yard, with cases below 1000, and never on the depot.
"""

import argparse
import itertools
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tomlkit

from twin import read_sweep
from twin.planning.brief import Confirm, Requirements, Search
from twin.planning.race import Race
from twin.planning.rounds import Rounds
from twin.planning.search import Searcher
from twin.sweeps.figures import Tally
from twin.sweeps.runner import Outcome

NEAR, SHARE = 1.05, 0.2


class Space(NamedTuple):
    """`batteries` are further choices, as multiples of the site's. They are not run: they only scale its days."""

    site: str
    vary: dict
    seeds: int
    batteries: tuple = ()


FENCE = """
site.fences = [[[-14, 18], [14, 18]]]
gateway.at = [2000, 0, 10]
nodes = [{ patrol = { kind = "fixed", tilt_deg = -15 }, power.battery.wh = 200 }]
incidents = [{ does = "fence_jump", count = 2, hours = "always" }]
"""
YARD = """
site.buildings = [{ at = [0, 9], size = [4, 2, 2.5] }]
zones = [{ name = "Store", polygon = [[-10, 14], [10, 14], [10, 22], [-10, 22]] }]
incidents = [{ zone = "Store", count = 2, hours = "always" }]
[[nodes]]
detector.max_fps = 2
patrol = { kind = "fixed", tilt_deg = -15, between_deg = [-30, 30] }
power.battery.wh = 200
"""
DEPOT = """
site.fences = [[[-12, 12], [-4, 17], [11, 15]]]
gateway.at = [900, 0, 10]
nodes = [{ patrol = { kind = "fixed", tilt_deg = -16 }, power.battery.wh = 200 }]
incidents = [{ does = "fence_jump", hours = "always" }]
"""
SPACES = {
    "depot": Space(
        DEPOT,
        {
            "at": [[0, 3, 4], [0, -3, 6]],
            "board": ["pi3", "pi4"],
            "camera.fov_deg": [60, 85],
            "detector.max_fps": [1, 2, 3],
            "radio.sf": [12, 9],
            "power.battery.wh": [250, 500],
        },
        seeds=20,
    ),
    "fence": Space(
        FENCE,
        {
            "board": ["pi3", "pi4", "pi5"],
            "camera.fov_deg": [50, 80],
            "detector.max_fps": [1, 2, 4],
            "radio.sf": [7, 11],
        },
        seeds=8,
        batteries=(1, 2, 4),
    ),
    "yard": Space(
        YARD,
        {
            "at": [[0, 0, 3], [0, 0, 5], [0, 0, 8]],
            "patrol.kind": ["fixed", "sweep"],
            "board": ["pi3", "pi4"],
            "camera.infrared_m": [10, 30],
        },
        seeds=8,
        batteries=(0.75, 1.5, 3),
    ),
}


class Case(NamedTuple):
    """`cost` has each design's, and `good` those that pass on every search seed."""

    needs: Requirements
    prices: list
    cost: dict
    good: set

    @property
    def best(self):
        return min(map(self.cost.get, self.good))


def ptz_twin(*words):
    """What it prints. Status 1 is a plan with no winner."""
    done = subprocess.run([sys.executable, "-m", "tui", *map(str, words), "--json"], stdout=subprocess.PIPE)
    assert done.returncode in (0, 1)
    return json.loads(done.stdout)


def all_runs(space, folder):
    """The outcome of each design on each seed."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "site.toml").write_text(f"fast = true\nseed = 100{space.site}")
    vary = [f"--vary=nodes.0.{key}={json.dumps(values)[1:-1]}" for key, values in space.vary.items()]
    ptz_twin("sweep", folder / "site.toml", *vary, "--seeds", space.seeds, "--out", folder, "--no-plots", "--overwrite")
    return saved_runs(space, folder)


def saved_runs(space, folder):
    designs, runs = itertools.product(*(range(len(values)) for values in space.vary.values())), {}
    for picks, design in zip(designs, read_sweep(folder).designs, strict=True):
        tallies = {run: Tally.of(json.loads((folder / run.file).read_text())) for run in design.runs}
        for more, scale in [((n,), scale) for n, scale in enumerate(space.batteries)] or [((), 1)]:
            runs[picks + more] = {
                run.seed: Outcome(run, replace(tally, autonomy_days=tally.autonomy_days * scale))
                for run, tally in tallies.items()
            }
    return runs


def meets(tallies, needs):
    """Worked out apart from the planner."""
    in_time = sum(delay_s <= needs.within for tally in tallies for delay_s in tally.delays_s)
    days = len(tallies) / sum(1 / tally.autonomy_days for tally in tallies)
    false_a_day = sum(tally.false_alerts for tally in tallies) / sum(tally.days for tally in tallies)
    return (
        in_time >= needs.caught * sum(tally.events for tally in tallies) - 1e-9
        and days >= (needs.days_without_sun or 0)
        and (needs.false_alerts_per_day is None or false_a_day <= needs.false_alerts_per_day)
    )


def draw_case(runs, number):
    """Requirements that some design meets, but not the cheapest. Later options cost more, and none is free."""
    rng, sizes = np.random.default_rng(number), np.max(list(runs), axis=0) + 1
    while True:
        needs = Requirements(
            caught=rng.choice([0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95]),
            within=rng.choice([4, 6, 10, 20]),
            days_without_sun=rng.choice([None, rng.uniform(1, 4), rng.uniform(1, 4)]),
            false_alerts_per_day=rng.choice([None, 0]),
        )
        prices = [np.cumsum(rng.uniform(0.2, 1, size) * rng.uniform(10, 100)).round().tolist() for size in sizes]
        cost = {picks: sum(each[pick] for each, pick in zip(prices, picks, strict=True)) for picks in runs}
        good = {picks for picks, outcomes in runs.items() if meets([tally for _, tally in outcomes.values()], needs)}
        if good and (case := Case(needs, prices, cost, good)).best > NEAR * min(cost.values()):
            return case


def plan_case(runs, case, number, rejected):
    """The winner, and the runs that it took. A confirmation is charged in full, and fails if it is `rejected`."""
    seeds = sorted(next(iter(runs.values())))
    trial, final = (Race(lambda orders: [runs[p][seed] for p, seed in orders], case.needs, seeds) for _ in range(2))
    searcher = Searcher(trial, case.prices, seed=number, at_once=Search().at_once)
    rounds = Rounds(searcher, trial, final, Search(seeds=len(seeds)), Confirm(seeds=len(seeds)))
    winner = rounds.winner(lambda picks: final.judge([picks], to_the_end=True) and picks not in rejected)
    assert winner is None or winner in case.good - rejected
    return winner, trial.runs + final.runs


def cheapest_first(runs, case):
    """For comparison: the runs that the same early stopping takes with no optimiser, and one confirmation."""
    seeds = sorted(next(iter(runs.values())))
    race = Race(lambda orders: [runs[picks][seed] for picks, seed in orders], case.needs, seeds)
    race.judge([max(runs, key=case.cost.get)], to_the_end=True)
    next(picks for picks in sorted(runs, key=case.cost.get) if race.judge([picks])[0].passed)
    return race.runs + len(seeds)


def search_cases(runs, numbers, rejecting=0):
    """The cheapest of the good designs fail their confirmation, as many as `rejecting`, if there are more."""
    full, rows = sum(map(len, runs.values())), []
    for number in numbers:
        case = draw_case(runs, number)
        good = sorted(sorted(case.good), key=case.cost.get)
        rejected = good[:-1][:rejecting]
        winner, spent = plan_case(runs, case, number, set(rejected))
        excess = case.cost.get(winner, np.inf) / case.cost[good[len(rejected)]]
        rows.append([excess, spent / full, np.inf if rejecting else cheapest_first(runs, case) / full])
    ours, share, plain = np.transpose(rows)
    print(
        f"  {len(rows)} cases, {rejecting} rejected: {np.sum(ours <= NEAR)} within 5 %, "
        f"{np.sum((ours <= NEAR) & (share <= SHARE))} also within a fifth of the runs, "
        f"{np.sum(ours == 1)} the very cheapest, worst {ours.max() - 1:+.1%}\n"
        f"    share of all runs: mean {share.mean():.1%}, most {share.max():.1%}"
        + f"; cheapest first is done within a fifth in {np.sum(plain <= SHARE)}"
        * (not rejecting),
        flush=True,
    )


def command_case(space, folder, runs, number):
    """It shares the sweep's runs, so a search run that is there already is counted but not done again."""
    case, file, out = draw_case(runs, number), folder / f"plan-{number}.toml", folder / f"plan-{number}"
    offers = zip(space.vary.items(), case.prices, strict=True)
    choices = [{"key": f"nodes.0.{key}", "values": values, "prices": prices} for (key, values), prices in offers]
    needs = case.needs.model_dump(exclude_none=True)
    file.write_text(tomlkit.dumps({"scenario": "site.toml", "requirements": needs, "choices": choices}))
    if not out.exists():
        out.mkdir()
        (out / "runs").symlink_to("../runs")
    plan = ptz_twin("plan", file, "--out", out, "--overwrite")
    searching, confirming = (sum(len(each["runs"]) for each in plan[stage]) for stage in ("searched", "confirmed"))
    print(
        f"case {number}, {needs}: the sweep's cheapest cost {sorted(map(case.cost.get, case.good))[:6]}\n"
        f"  confirmed in turn: {[(each['price'], each['passed']) for each in plan['confirmed']]}\n"
        f"  {searching} + {confirming} runs, {(searching + confirming) / len(runs) / space.seeds:.1%} of the sweep's"
    )
    if plan["winner"]:
        events = ptz_twin("run", out / "site.toml")["events"]
        caught = sum(event["alerted"] for event in events)
        print(
            f"  winner {plan['winner']['price'] / case.best - 1:+.1%}; its site file catches {caught} of {len(events)}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first-case", type=int, default=1000)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--commands", type=int, default=3)
    asked = parser.parse_args()
    numbers = range(asked.first_case, asked.first_case + asked.cases)
    for name, space in SPACES.items():
        runs, held_out = all_runs(space, asked.folder / name), name == "depot"
        print(f"{name}: {len(runs)} designs on {space.seeds} seeds", flush=True)
        for number in numbers[: asked.commands * held_out]:
            command_case(space, asked.folder / name, runs, number)
        search_cases(runs, numbers)
        if held_out:
            search_cases(runs, numbers[: len(numbers) // 4 + 1], rejecting=1)
