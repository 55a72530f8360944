"""An object's sprite from any side. Each is kept on disk, so that a later run needs none of the triangles."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from twin.mesh_files import model_files
from twin.world.shelf import Arrays, Shelf, key_of
from twin.world.things.sprite import Sprite, Texels

if TYPE_CHECKING:
    from twin.world.things.solid import Solid

FORMAT = 1  # Raise it with any change to how an object looks or is stored.
SPRITES = Shelf("sprites", 400_000_000)  # About two hundred.

_STEP_DEG = 3  # Within this turn, one sprite serves.
_MOST_SPRITES = 256  # in memory, of each object. One takes 2 kB there, beside its texels.


class Turntable:
    """Its attributes are those of the `Solid` that `make` gives, which is called only for what the cache lacks."""

    def __init__(self, key: str, make: "Callable[[], Solid]") -> None:
        self._key, self._solid = key, cache(make)
        self.size_m, self.best_side_deg, self._gloss, self.leads = SPRITES.get(key, self._facts)[0].tolist()
        self._seen = lru_cache(_MOST_SPRITES)(self._sprite)

    def sprite(self, turn_deg: float, tilt_deg: float) -> Sprite:
        """For a lens that looks at it with this tilt, when its front is turned clockwise from facing the lens."""
        return self._seen(round(turn_deg / _STEP_DEG) * _STEP_DEG % 360, round(tilt_deg / _STEP_DEG) * _STEP_DEG)

    def _facts(self) -> Arrays:
        solid = self._solid()
        return [np.array([solid.size_m, solid.best_side_deg, solid.gloss, solid.leads], float)]

    def _sprite(self, *side_deg: int) -> Sprite:
        side = partial(SPRITES.get, key_of((self._key, side_deg)), lambda: self._solid().seen(*side_deg))

        def texels() -> Texels:
            colour, form, _ = side()
            return colour, form

        colour, _, edges = side()
        return Sprite(colour[..., 3], texels, tuple(edges.tolist()), self._gloss)


@cache
def built_in(kind: str) -> Turntable:
    def make() -> "Solid":
        from twin.world.things.built_in import MAKERS

        return MAKERS[kind]()

    return Turntable(key_of((FORMAT, kind)), make)


def modelled(path: Path) -> Turntable:
    """The user's own mesh."""

    def make() -> "Solid":
        from twin.world.scenery.model import model_surfaces
        from twin.world.things.solid import Solid

        return Solid(model_surfaces(path, "mesh"), leads=True)

    return Turntable(key_of((FORMAT, path.suffix.lower()), model_files(path)), make)
