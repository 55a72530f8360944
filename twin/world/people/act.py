"""The figures of one entry of `people`, and the moves that all behaviours share. Paces and times are assumptions."""

import numpy as np

from actors.arrays import Floats
from actors.geometry import stations_m
from twin.scenario.people import Person
from twin.world.layout import Layout
from twin.world.people.manner import meander
from twin.world.people.routes import room_m
from twin.world.people.track import Track

WALK_M_S = (1.1, 1.6)


class Act:
    """A script fills `tracks`, and `episodes` with the start, end and place of each of its incidents."""

    def __init__(self, person: Person, layout: Layout, rng: np.random.Generator) -> None:
        self.person, self.layout, self.rng = person, layout, rng
        self.path, self.at = np.array(person.path or (), float), np.array(person.at or (), float)
        self.tracks: list[Track] = []
        self.episodes: list[tuple[float, float, Floats]] = []

    def enter(self, place: Floats, after_s: float = 0.0) -> Track:
        self.tracks.append(Track(self.person.start + after_s, place, strides=self.rng.random()))
        return self.tracks[-1]

    def pace_m_s(self, usual_m_s: tuple[float, float] = WALK_M_S) -> float:
        return self.person.speed_m_s or self.rng.uniform(*usual_m_s)

    def way(self, line: Floats, speed_m_s: float) -> tuple[Floats, Floats]:
        """The points walked and the time of each leg. Whoever is given a pace keeps to it, and to the line."""
        if self.person.speed_m_s:
            return line, np.diff(stations_m(line)) / speed_m_s
        line, paces = meander(self.layout, line, self.rng)
        return line, np.diff(stations_m(line)) / (speed_m_s * paces)

    def stroll(self, track: Track, points: Floats, speed_m_s: float) -> None:
        line, times_s = self.way(np.vstack([track.place, points]), speed_m_s)
        for point, duration_s in zip(line[1:], times_s.tolist(), strict=True):
            track.step(point, duration_s)

    def linger(self, track: Track, until_s: float, heading_rad: float, turn_rad: float) -> None:
        """Stands, now and then shifting a little and looking another way, and ends on the very spot."""
        spot = track.place
        shuffle_m = max(room_m(self.layout, spot, 0.2), 0)
        facing_rad = heading_rad
        while until_s - track.end_s > 10:
            track.stand(self.rng.uniform(3, 7), facing_rad)
            facing_rad = heading_rad + self.rng.uniform(-turn_rad, turn_rad)
            track.step(spot + shuffle_m * self.rng.uniform(-0.7, 0.7, 2), 0.9, facing_rad)
        if (track.place != spot).any():
            track.stand((until_s - track.end_s) / 2)
            track.step(spot, 0.9, heading_rad)
        track.stand(until_s - track.end_s, heading_rad)
