"""The rules on recorded pedestrians: is every runner found, and does each alert's path bear it out?

python benchmarks/trajectories.py PLOTS_DIR
"""

import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from twin import watch
from twin.trajectories import read_trajectories

RUNNING_M_S, HELD_S = 3.0, 2.0


def held_speed_m_s(path):
    """The highest mean speed along the path over any stretch of at least two seconds."""
    along_m = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(path[:, 1:], axis=0).T))])
    ends = np.searchsorted(path[:, 0], path[:, 0] + HELD_S - 1e-6)
    return max(
        ((along_m[b] - along_m[a]) / (path[b, 0] - path[a, 0]) for a, b in enumerate(ends) if b < len(path)), default=0
    )


def plot(alerts, people, target):
    """Each alert's people over the 25 s before it, a dot for each sample, and a ring where they were when it came."""
    columns = min(len(alerts), 6)
    rows = -(-len(alerts) // columns)
    figure, panels = plt.subplots(rows, columns, figsize=(3 * columns, 3 * rows), squeeze=False, layout="tight")
    for panel, alert in zip(panels.flat, alerts, strict=False):
        for identity in alert["identities"]:
            path = people[identity]
            before = path[(path[:, 0] > alert["time_s"] - 25) & (path[:, 0] <= alert["time_s"])]
            panel.plot(*before[:, 1:].T, ".-", markersize=3, linewidth=0.6)
            panel.plot(*before[-1, 1:], "ko", fillstyle="none")
        panel.set_title(f"{alert['kind']} at {alert['time_s']:.0f} s: {alert['measurement']:.1f}", fontsize=9)
        panel.axis("equal")
        panel.margins(0.3)
    figure.savefig(target, dpi=80)


def main(plots):
    plots.mkdir(parents=True, exist_ok=True)
    for table in sorted(Path(os.environ["PTZ_TWIN_DATA"], "data/trajectories").glob("*.csv")):
        people = {int(name): np.array(rows) for name, rows in read_trajectories(table).items()}
        with tempfile.TemporaryDirectory() as folder:
            watched = watch(table, folder)
            alerts = [json.loads(line) for line in Path(folder, "alerts.jsonl").read_text().splitlines()]
        runners = {identity for identity, path in people.items() if held_speed_m_s(path) >= RUNNING_M_S}
        named = {identity for alert in alerts if alert["kind"] == "running" for identity in alert["identities"]}
        speeds = sorted(round(float(held_speed_m_s(people[identity])), 1) for identity in named)
        print(f"{table.name}: {len(people)} people, {watched.seconds / 60:.0f} min in {watched.cpu_s:.1f} s of CPU")
        print(f"  {len(runners & named)} of {len(runners)} runners named; those named held {speeds} m/s")
        print(f"  alerts: {dict(Counter(alert['kind'] for alert in alerts))}")
        if alerts:
            plot(alerts, people, plots / f"{table.stem}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
