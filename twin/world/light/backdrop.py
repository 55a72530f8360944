"""The site with nobody in it, in any light, from the one bake."""

import math
from functools import lru_cache
from itertools import product
from typing import cast

import cv2
import numpy as np

from actors.arrays import Floats, Image
from actors.geometry import View
from twin.world.light.beams import Beam, add_glare, sources
from twin.world.light.hour import Light
from twin.world.light.photometry import FAR_M, GROUND_M, ROUGH, Falling, gains, relight
from twin.world.panorama import Panorama
from twin.world.projection import look_up, view_maps

_TILE = 128  # The side of the squares of texels that are relit at a time.
_CELL_PX = 4  # Moving light and swaying trees are worked out for cells of this many pixels a side.
_NO_SOURCES = np.empty((0, 10))


class Backdrop:
    """A pan at night costs what one by day does, since it is the panorama that is relit and not the view."""

    def __init__(self, panorama: Panorama, mount: Floats) -> None:
        self._panorama, self._mount = panorama, mount
        self.lamps = lru_cache(maxsize=1)(self._lamps)
        self.places = lru_cache(maxsize=1)(self._places)
        self._lit = lru_cache(maxsize=1)(self._in_light)
        self._even = lru_cache(maxsize=1)(self._in_even_light)
        self._glaring = lru_cache(maxsize=1)(self._with_glare)

    def view(self, view: View, light: Light) -> Image:
        """A new picture."""
        return self._glaring(view, light).copy() if light.lamps else self._lit(light).view(view)

    def add_beams(self, image: Image, view: View, light: Light, rows: Floats) -> None:
        """Adds the light of sources that move."""
        places = self.places(view)
        gain = gains(places.reshape(-1, 3), GROUND_M - self._mount[2], ROUGH, np.zeros(3), 0.0, rows)
        # Exposures add and gains do not: a beam shows the less, the more light there is already.
        cells = (
            (gain * gain / (gain + 0.15 + light.ambient[1] + bool(light.infrared_m)) * 128)
            .astype(np.uint8)
            .reshape(places.shape)
        )
        added = cv2.resize(cells, (view.width, view.height), interpolation=cv2.INTER_LINEAR)
        cv2.add(image, cv2.multiply(self._even(bool(light.infrared_m)).view(view), added, scale=1 / 128), dst=image)

    def _lamps(self, light: Light) -> Floats:
        return sources([Beam.of(lamp) for lamp in light.lamps], self._mount, light)

    def _places(self, view: View) -> Floats:
        """The offset from the lens of what each cell of the picture shows."""
        across, down = (
            (np.arange(count := math.ceil(size / _CELL_PX)) + 0.5) * size / count for size in (view.width, view.height)
        )
        rays = view.rays(np.stack(np.meshgrid(across, down), axis=-1))
        rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
        floor_m = self._mount[2] / np.maximum(-rays[..., 2], self._mount[2] / FAR_M)
        return cast(Floats, rays * np.minimum(look_up(self._panorama.depth.solid_m, rays), floor_m)[..., None])

    def _in_light(self, light: Light) -> "_Relit":
        falling = light.ambient, float(light.infrared_m), self.lamps(light)
        return _Relit(self._panorama, self._mount[2], float(light.sunshine), bool(light.infrared_m), falling)

    def _in_even_light(self, grey: bool) -> "_Relit":
        return _Relit(self._panorama, self._mount[2], 0.0, grey, (np.ones(3), 0.0, _NO_SOURCES))

    def _with_glare(self, view: View, light: Light) -> Image:
        image = self._lit(light).view(view)
        add_glare(image, view, self._panorama, self.lamps(light))
        return image


class _Relit:
    """A panorama in another light. Each tile is worked out when a view first needs it."""

    def __init__(self, day: Panorama, height_m: float, sunshine: float, grey: bool, light: Falling) -> None:
        self._day, self._how = day, (height_m, sunshine, grey, light)
        self._lit = Panorama(np.zeros(day.colour.shape, np.uint8), day.depth)
        self._waiting = set(product(*(range(side // _TILE) for side in day.colour.shape[:2])))
        self._latest: View | None = None

    def view(self, view: View) -> Image:
        if self._waiting and view != self._latest:
            for row, column in self._waiting & self._tiles(view):
                tile = column * _TILE, row * _TILE, (column + 1) * _TILE, (row + 1) * _TILE
                relight(self._day, tile, *self._how, self._lit.colour)
                self._waiting.remove((row, column))
            self._latest = view
        return self._lit.view(view)

    def _tiles(self, view: View) -> set[tuple[int, ...]]:
        if self._day.halvings(view):
            return self._waiting
        shape = self._day.colour.shape[:2]
        columns, rows, shift = view_maps(view, shape)
        down, across = (
            range(int(least // _TILE), int((most + 1) // _TILE) + 1)
            for least, most in ((rows.min(), rows.max()), (columns.min() + shift, columns.max() + shift))
        )
        return {(row, column % (shape[1] // _TILE)) for row in down for column in across}
