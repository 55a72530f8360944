"""The behaviours that follow a `path`. All paces, distances and times are assumptions."""

import numpy as np

from actors.arrays import Floats
from actors.errors import InputError
from actors.geometry import stations_m
from twin.scenario.spans import stretch
from twin.world.people.act import WALK_M_S, Act
from twin.world.people.manner import choose_climb
from twin.world.people.routes import beside, lanes

_BRISK_M_S, _RUN_M_S = (1.8, 2.2), (3.2, 5.0)
_STOP_S = (3.0, 10.0)
_ROWS_APART_M = 1.2
_TAKE_OFF_M = 0.4  # How far from a fence a climb starts and ends.
_FEET_BELOW_TOP_M = 0.3
_UNKNOWN_FENCE_M = 1.8


def climbing_feet_m(fence_m: float) -> float:
    """How high a climber's feet get."""
    return max(fence_m - _FEET_BELOW_TOP_M, fence_m / 2)


def walk(act: Act) -> None:
    _follow_path(act, act.path, WALK_M_S)


def walk_briskly(act: Act) -> None:
    _follow_path(act, act.path, _BRISK_M_S)


def run(act: Act) -> None:
    _follow_path(act, act.path, _RUN_M_S)


def stop_on_the_way(act: Act) -> None:
    length_m = float(stations_m(act.path)[-1])
    halt_m, halt_s = length_m * act.rng.uniform(0.35, 0.65), act.person.duration or act.rng.uniform(*_STOP_S)
    path = np.vstack([stretch(act.path, 0, halt_m), stretch(act.path, halt_m, length_m)[1:]])
    _follow_path(act, path, WALK_M_S, (halt_m, halt_s))


def turn_back(act: Act) -> None:
    """Out to the path's end, round in a few steps, and back a little to one side if there is room."""
    back = beside(act.path, act.rng.choice((-1, 1)) * act.rng.uniform(0.3, 1.2))[::-1]
    if not act.layout.is_clear(np.vstack([act.path[-1], back])):
        back = act.path[-2::-1]
    halt_s = act.rng.uniform(0.3, 1.5) * act.rng.integers(2)
    _follow_path(act, np.vstack([act.path, back]), WALK_M_S, (stations_m(act.path)[-1], halt_s))


def jump_fence(act: Act) -> None:
    length_m, speed_m_s = float(stations_m(act.path)[-1]), act.pace_m_s()
    crossings = act.layout.crossings(act.path)
    if not crossings and not (act.layout.site.model or act.layout.site.panorama):
        raise InputError("`path` crosses no fence or wall: lead it across one of `site.fences`, away from gates")
    track, done_m = act.enter(act.path[0]), 0.0
    for fence_m, height_m in crossings or [(length_m / 2, _UNKNOWN_FENCE_M)]:
        if fence_m < done_m or done_m == length_m:  # Where two spans meet, both report the one crossing.
            continue
        act.stroll(track, stretch(act.path, done_m, max(fence_m - _TAKE_OFF_M, done_m)), speed_m_s)
        track.stand(act.rng.uniform(0.1, 0.9))
        done_m, start_s = min(fence_m + _TAKE_OFF_M, length_m), track.end_s
        crossing, *_, landing = stretch(act.path, fence_m, done_m)
        feet_m = climbing_feet_m(height_m)
        track.climb(landing, feet_m, *choose_climb(feet_m, act.rng))
        act.episodes.append((start_s, track.end_s, crossing))
        track.stand(act.rng.uniform(0.35, 0.6))
    act.stroll(track, stretch(act.path, done_m, length_m), speed_m_s)


def _follow_path(act: Act, path: Floats, usual_m_s: tuple[float, float], halt: tuple[float, float] = (0, 0)) -> None:
    """`halt` is how far along the path everyone stands still, and for how long."""
    count, speed_m_s = act.person.count or 1, act.pace_m_s(usual_m_s)
    halt_m, halt_s = halt
    line, times_s = act.way(path, speed_m_s)
    lines, halt_leg = lanes(act.layout, line, count), np.abs(stations_m(line)[1:] - halt_m).argmin()
    for member in range(count):
        row, lane = divmod(member, len(lines))
        behind_m = row * _ROWS_APART_M + (act.rng.uniform(0, 0.3) if member else 0)
        track = act.enter(lines[lane][0], behind_m / speed_m_s)
        # Every lane takes the path's own time over a leg, so that a group stays abreast round a bend.
        for leg, (point, duration_s) in enumerate(zip(lines[lane][1:], times_s.tolist(), strict=True)):
            if halt_s and leg == halt_leg:
                share = max(1 - behind_m / speed_m_s / duration_s, 0)
                track.step(track.place + share * (point - track.place), share * duration_s)
                track.stand(halt_s, track.heading_rad + act.rng.uniform(-0.8, 0.8))
                duration_s *= 1 - share
            track.step(point, duration_s)
