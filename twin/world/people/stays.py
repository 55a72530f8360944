"""The behaviours that happen `at` a place. All paces, distances and times are assumptions."""

import math

import numpy as np

from actors.arrays import Floats
from actors.errors import InputError
from twin.world.layout import bearings
from twin.world.people.act import WALK_M_S, Act
from twin.world.people.routes import ring, room_m, spoke, ways_out

_HURRY_M_S = (1.7, 2.1)
_TALK_S = (5.0, 15.0)
_CROWD = 5
_TIGHTEST_CIRCLE_M = 1.2


def loiter(act: Act) -> None:
    way_in, way_out = ways_out(act.layout, act.at[None], act.rng.uniform(4.5, 5.5), 2, act.rng)
    track, speed_m_s = act.enter(act.at + way_in), act.pace_m_s()
    act.stroll(track, act.at, speed_m_s)
    start_s = track.end_s
    act.linger(track, start_s + (act.person.duration or 40), math.atan2(*-way_in), turn_rad=1.2)
    act.episodes.append((start_s, track.end_s, act.at))
    act.stroll(track, act.at + way_out, speed_m_s)


def circle(act: Act) -> None:
    wanted_m = act.person.radius_m or act.rng.uniform(2, 2.5)
    radius_m = room_m(act.layout, act.at, wanted_m)
    if radius_m < (act.person.radius_m or _TIGHTEST_CIRCLE_M) - 1e-6:
        raise InputError("the circle would touch a fence, wall or tree: move `at` away, or lower `radius_m`")
    speed_m_s = act.pace_m_s()
    laps = act.rng.uniform(2.4, 2.7)
    turn_rad = act.person.duration * speed_m_s / radius_m if act.person.duration else laps * math.tau
    sweep_rad = np.linspace(0, turn_rad, math.ceil(turn_rad / 0.25) + 1) * act.rng.choice((-1, 1))
    # Nobody walks a true circle: unless its radius is given, it is dented, differently on each lap.
    dents = 0 if act.person.radius_m else act.rng.uniform(0.03, 0.08)
    radii_m = radius_m * (1 - dents * (1 + np.sin(act.rng.uniform(1.3, 2.3) * sweep_rad)))
    lap = act.at + radii_m[:, None] * bearings(act.rng.uniform(0, math.tau) + sweep_rad)
    track = act.enter(_onward(act, lap[1], lap[0]))
    track.walk(lap[0], speed_m_s)
    start_s = track.end_s
    act.stroll(track, lap[1:], speed_m_s)
    act.episodes.append((start_s, track.end_s, act.at))
    track.walk(_onward(act, lap[-2], lap[-1]), speed_m_s)


def meet(act: Act) -> None:
    count, radius_m = act.person.count or 3, act.person.radius_m or act.rng.uniform(0.55, 0.85)
    _converge(act, _crowd(act, count, radius_m, 6.0, least=0.9)[1])
    _stand_in_ring(act, act.person.duration or act.rng.uniform(*_TALK_S))
    for track in act.tracks:
        moves = ways_out(act.layout, track.place[None], 6.5, 6, act.rng)
        act.stroll(track, track.place + moves[np.argmax(moves @ (track.place - act.at))], act.pace_m_s())


def gather(act: Act) -> None:
    places, routes = _crowd(act, act.person.count or _CROWD, _ring_m(act), 5.9, least=0.9)
    _converge(act, routes)
    act.episodes.append((act.person.start, _stand_in_ring(act, act.person.duration or 10), act.at))
    (away,), speed_m_s = ways_out(act.layout, places, 6.0, 1, act.rng), act.pace_m_s()
    for track in act.tracks:
        track.walk(track.place + away, speed_m_s)


def disperse(act: Act) -> None:
    places, routes = _crowd(act, act.person.count or _CROWD, _ring_m(act), 7.5, least=0.5)
    (away,), speed_m_s = ways_out(act.layout, places, 5.0, 1, act.rng), act.rng.uniform(*WALK_M_S)
    for place in places:
        act.enter(place + away).walk(place, speed_m_s)
    start_s = _stand_in_ring(act, act.person.duration or 5)
    for track, route in zip(act.tracks, routes, strict=True):
        act.stroll(track, route, act.pace_m_s(_HURRY_M_S))
    act.episodes.append((start_s, max(track.end_s for track in act.tracks), act.at))


def _onward(act: Act, previous: Floats, place: Floats) -> Floats:
    """A free place some steps beyond `place`, as nearly straight on as can be."""
    moves = ways_out(act.layout, place[None], 4.0, 24, act.rng)
    onward: Floats = place + moves[np.argmax(moves @ (place - previous))]
    return onward


def _crowd(act: Act, count: int, radius_m: float, length_m: float, least: float) -> tuple[Floats, list[Floats]]:
    """Each member's place in the ring, and their own route outwards from it."""
    moves = ways_out(act.layout, act.at[None], radius_m + length_m, count, act.rng, least)
    moves *= act.rng.uniform(0.87, 1, (count, 1))
    places = ring(act.layout, act.at, radius_m, moves, act.rng)
    return places, [spoke(act.layout, place, act.at, move) for place, move in zip(places, moves, strict=True)]


def _ring_m(act: Act) -> float:
    return act.person.radius_m or max(1.1, 0.13 * (act.person.count or _CROWD))


def _stand_in_ring(act: Act, duration_s: float) -> float:
    """Everyone faces the centre until the last to arrive has stood this long. Returns when that is."""
    until_s = max(track.end_s for track in act.tracks) + duration_s
    for track in act.tracks:
        act.linger(track, until_s + act.rng.uniform(0, 0.4), math.atan2(*act.at - track.place), turn_rad=0.4)
    return min(track.end_s for track in act.tracks)


def _converge(act: Act, routes: list[Floats]) -> None:
    for member, route in enumerate(routes):
        track = act.enter(route[-1], act.rng.uniform(0, 1) if member else 0)
        act.stroll(track, route[::-1], act.pace_m_s())
