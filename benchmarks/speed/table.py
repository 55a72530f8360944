"""The rows of the table, as Markdown."""

from benchmarks.speed.meter import Failure
from benchmarks.speed.sites import AXES

_LEAST_WORK_S, _LEAST_WORK_SHARE = 0.1, 0.2  # of start-up: less than this is lost in its noise, and gives no ratio
_STEEP = 15  # times the work for ten times the input: clearly more than linear, and more than noise
_LEAST_GROWTH = 4  # of what a case counts as its work, for ten times the duration
_LEAK_SHARE, _LEAK_MB = 0.1, 10  # of the usual peak, and at least this
_NONE = "\N{EN DASH}"

HEADER = "\n".join(
    f"| {' | '.join(cells)} |"
    for cells in (
        [
            "Feature",
            "Usual size",
            "Start-up; with 10 x nodes",
            "Usual: CPU, wall, memory",
            *(f"10 x {axis}" for axis in AXES),
        ],
        ["---"] * (4 + len(AXES)),
    )
)


def row(title, size, start, usual, tenfold, nodes_start=None):
    """`tenfold` has a cost for each axis that exists. With no `start`, ratios include start-up.

    Each node has a start-up of its own, so `nodes_start` is that of ten times as many.
    """
    if not all(cost.work for cost in (usual, *tenfold.values())):
        raise Failure(f"{title} did no work: {usual}, {tenfold}")
    if "duration" in tenfold and tenfold["duration"].work < _LEAST_GROWTH * usual.work:
        raise Failure(f"{title} did {usual.work} of work, and only {tenfold['duration'].work} in ten times as long")
    start_s = start.cpu_s if start else 0.0
    starts_s = dict.fromkeys(AXES, start_s) | ({"nodes": nodes_start.cpu_s} if nodes_start else {})
    cells = [title, size or _NONE, "; ".join(_seconds(each.cpu_s) for each in (start, nodes_start) if each) or _NONE]
    cells.append(f"{_seconds(usual.cpu_s)}, {_seconds(usual.wall_s)}, {usual.peak_mb:.0f} MB")
    cells += [
        _grown(axis, usual, start_s, tenfold[axis], starts_s[axis]) if axis in tenfold else _NONE for axis in AXES
    ]
    return f"| {' | '.join(cells)} |"


def _grown(axis, usual, start_s, larger, larger_start_s):
    """What grows faster than it should is bold."""
    work_s, least_s = usual.cpu_s - start_s, max(_LEAST_WORK_S, _LEAST_WORK_SHARE * start_s)
    ratio = max(larger.cpu_s - larger_start_s, 0) / max(work_s, least_s)
    time = _seconds(larger.cpu_s) + (f" ({ratio:.1f} x)" if work_s >= least_s else "")
    leaks = axis == "duration" and larger.peak_mb - usual.peak_mb > max(_LEAK_SHARE * usual.peak_mb, _LEAK_MB)
    return f"{_bold(time, ratio > _STEEP)}, {_bold(f'{larger.peak_mb:.0f} MB', leaks)}"


def _bold(text, wanted):
    return f"**{text}**" if wanted else text


def _seconds(value):
    return f"{value:.{2 if value < 1 else 1}f} s"
