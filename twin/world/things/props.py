"""Every object in a scenario: what it looks like, and where it is at a time."""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from actors.arrays import Floats
from actors.errors import InputError
from actors.geometry import Point3, Pose, View
from twin.scenario.objects import SIZES_M, USUAL_SIZE_DEG, USUAL_SIZES_M, Thing
from twin.world.things.sprite import Sprite, photographed
from twin.world.things.turntable import Turntable, built_in, modelled
from twin.world.timeline import Timeline

_FARTHEST_M = 30.0  # Where an object placed by bearing stands, if its line of sight meets the ground no sooner.
_USUAL_SPEED_M_S = 0.5


class Prop:
    """One object. `origin` is the mount that its degrees are seen from. `size_m` is its longest side.

    `own` is the user's picture or mesh. With none it is the built-in one of its kind, made when it is first seen.
    """

    def __init__(self, thing: Thing, own: Sprite | Turntable | None, origin: Point3) -> None:
        self.thing, self._own, self._origin = thing, own, np.array(origin, float)
        self._points = np.array(thing.path or [thing.at or (0, 0)], float)
        legs_m = np.linalg.norm(np.diff(self._points, axis=0), axis=1)
        self._passed_s = thing.start + np.r_[0, legs_m.cumsum()] / (thing.speed_m_s or _USUAL_SPEED_M_S)
        self.stands = thing.bearing_deg is None and not thing.above_m
        size_deg = thing.size_deg or (USUAL_SIZE_DEG if thing.bearing_deg is not None else None)
        if thing.size_m:
            self.size_m = thing.size_m
        elif size_deg:
            self.size_m = 2 * math.dist(self.place(thing.start), origin) * math.tan(math.radians(size_deg) / 2)
        elif own is None or isinstance(own, Sprite):
            self.size_m = USUAL_SIZES_M[thing.kind]
        elif SIZES_M[0] <= own.size_m <= SIZES_M[1]:
            self.size_m = own.size_m
        else:
            raise InputError(f"{thing.mesh} is {own.size_m:g} m long: export it in metres, or give `size_m`")

    @cached_property
    def _look(self) -> Sprite | Turntable:
        return self._own or built_in(self.thing.kind)

    @property
    def arrives_s(self) -> float:
        """When it reaches the end of its path."""
        return float(self._passed_s[-1])

    def place(self, time_s: float) -> Floats:
        """Its foot, or the middle of one that is placed by bearing."""
        thing = self.thing
        if thing.bearing_deg is None:
            return np.array([*(np.interp(time_s, self._passed_s, axis) for axis in self._points.T), thing.above_m or 0])
        pose = Pose(thing.bearing_deg + (thing.speed_deg_s or 0) * (time_s - thing.start), thing.tilt_deg or 0)
        ray, height_m = View(1, 1, pose=pose).axes[2], self._origin[2]
        middle: Floats = self._origin + ray * height_m / max(-ray[2], height_m / _FARTHEST_M)
        return middle

    def sprite(self, time_s: float, seen: Pose) -> Sprite:
        """For a lens that looks straight at it from this pose."""
        if isinstance(self._look, Sprite):
            return self._look
        if (heading_deg := self.thing.heading_deg) is None:
            if self.thing.path and self._look.leads:
                leg = np.clip(np.searchsorted(self._passed_s, time_s), 1, len(self._points) - 1)
                heading_deg = math.degrees(math.atan2(*self._points[leg] - self._points[leg - 1]))
            else:
                heading_deg = math.degrees(math.atan2(*(self._origin - self.place(time_s))[:2]))
                heading_deg += self._look.best_side_deg
        return self._look.sprite(heading_deg - seen.pan_deg - 180, seen.tilt_deg)


class Props:
    """Objects are numbered from 0, in the scenario's order. `settled_s` is when the last comes, stops or goes."""

    def __init__(self, things: Sequence[Thing], origin: Point3, on_photograph: bool) -> None:
        self.all: list[Prop] = []
        load = cache(_load)
        for index, thing in enumerate(things):
            try:
                if thing.bearing_deg is not None and not on_photograph:
                    raise InputError("`bearing_deg` is for a `site.panorama`: on this site, place it with `at`")
                self.all.append(Prop(thing, load(thing.picture, thing.mesh), origin))
            except InputError as error:
                raise InputError(f"objects[{index}] ({thing.kind}): {error}") from None
        self._timeline = Timeline(things)
        self.settled_s = max((prop.thing.end or prop.arrives_s for prop in self.all), default=0.0)

    def at(self, time_s: float) -> dict[int, Prop]:
        """Those that are present."""
        return {index: self.all[index] for index in self._timeline.at(time_s)} if self.all else {}


def _load(picture: Path | None, mesh: Path | None) -> Sprite | Turntable | None:
    return photographed(picture) if picture else modelled(mesh) if mesh else None
