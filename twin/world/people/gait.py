"""Joint angles for standing, walking, running and climbing, in radians.

A stride starts when a heel strikes. The curves are drawn by eye, with the usual two bends of the knee in a stride.
"""

import math
from typing import NamedTuple

import numpy as np

from twin.world.people.looks import Looks
from twin.world.people.track import Stance

_RUNS_FROM_M_S, _RUNS_FULLY_M_S = 2.2, 3.0


class Side(NamedTuple):
    """Hip and shoulder swing forward. Knee and elbow bend, the toe points down, and the arm spreads outwards."""

    hip: float
    knee: float
    toe: float
    shoulder: float
    elbow: float
    spread: float


class Posture(NamedTuple):
    left: Side
    right: Side
    lean: float
    flight_m: float


# Left side, right side and lean, at even steps through a climb.
_CLIMB = np.array(
    [
        [0.3, 0.5, 0.1, 1.9, 0.6, 0.3, 0.1, 0.2, 0.1, 1.9, 0.6, 0.3, 0.05],  # reach
        [1.0, 1.4, 0.2, 1.5, 0.9, 0.4, 0.1, 0.3, 0.4, 1.7, 0.7, 0.4, 0.15],  # haul
        [0.2, 0.4, 0.3, 0.5, 0.3, 0.35, 0.9, 1.3, 0.2, 0.5, 0.3, 0.35, 0.3],  # push up
        [0.9, 1.1, 0.2, 0.4, 0.3, 0.4, 0.1, 0.6, 0.3, 0.3, 0.3, 0.4, 0.35],  # swing a leg over
        [0.5, 0.8, 0.3, 0.2, 0.4, 0.45, 0.6, 1.0, 0.3, 0.2, 0.4, 0.45, 0.25],  # let go
        [0.3, 0.4, 0.3, 0.5, 0.6, 0.6, 0.4, 0.5, 0.3, 0.5, 0.6, 0.6, 0.1],  # fall
        [0.8, 1.3, 0.0, 0.5, 0.6, 0.3, 0.7, 1.2, 0.0, 0.5, 0.6, 0.3, 0.4],  # land
    ]
)


def posture(stance: Stance, looks: Looks) -> Posture:
    run = min(max((stance.speed_m_s - _RUNS_FROM_M_S) / (_RUNS_FULLY_M_S - _RUNS_FROM_M_S), 0), 1)
    effort = min(max(stance.speed_m_s, 0) / 1.35, 1.3) ** 0.6
    left, right = (_side(stance.strides + offset, effort, run, looks.swing) for offset in (0, 0.5))
    lean = looks.stoop_rad + 0.03 * effort + 0.13 * run
    flight_m = run * 0.07 * _bump(2 * stance.strides, 0.85, 0.2)
    phase = stance.climbs % 1
    climbing = min(min(phase, 1 - phase) / 0.08, 1)
    if climbing < 1e-3:
        return Posture(left, right, lean, flight_m)
    row, share = divmod(phase * (len(_CLIMB) - 1), 1)
    climb = _CLIMB[int(row)] * (1 - share) + _CLIMB[int(row) + 1] * share
    angles = (climb * climbing + np.array([*left, *right, lean]) * (1 - climbing)).tolist()
    return Posture(Side(*angles[:6]), Side(*angles[6:12]), angles[12], 0.0)


def _bump(phase: float, peak: float, width: float) -> float:
    return math.exp(-((math.remainder(phase - peak, 1) / width) ** 2))


def _side(phase: float, effort: float, run: float, swing: float) -> Side:
    forward = math.cos(math.tau * (phase + 0.04 + 0.06 * run))
    bend = (0.22 + 0.2 * run) * _bump(phase, 0.14, 0.1) + (1 + 0.3 * run) * _bump(phase, 0.7, 0.15 + 0.06 * run)
    return Side(
        hip=0.02 + effort * (0.11 + 0.12 * run + (0.34 + 0.08 * run) * forward),
        knee=0.05 + 0.15 * run + effort * bend,
        toe=effort * ((0.9 + 0.2 * run) * _bump(phase, 0.62, 0.14) - 0.25 * _bump(phase, 0.98, 0.08)),
        shoulder=-0.05 - 0.25 * run - effort * swing * (0.3 + 0.12 * run) * forward,
        elbow=0.25 + effort * 0.16 * (1 - forward) * (1 - run) + 1.4 * run,
        spread=0.13 + 0.06 * run,
    )
