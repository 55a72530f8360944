"""What hides people from one mount, without any colour."""

import math

import cv2
import numpy as np

from actors.geometry import Point3
from twin.scenario.site import Site
from twin.scenario.spans import fence_spans
from twin.world.baking.raster import Rasteriser
from twin.world.panorama import Depth, Panorama
from twin.world.scenery.model import model_surfaces
from twin.world.scenery.plants import tree
from twin.world.scenery.structures import barrier, building, lamp_post
from twin.world.scenery.surfaces import Surfaces

_COLUMNS, _ROWS = 2048, 1024  # A texel is 9 cm across at 30 m.
_STRIP = 512


def own_surfaces(site: Site, mount: Point3) -> list[Surfaces]:
    """All that stands on the site. Only this hides people: not the ground, and not the made-up countryside."""
    things = model_surfaces(site.model) if site.model else []
    things += [surfaces for index, plan in enumerate(site.buildings) for surfaces in building(plan, index)]
    things += [surfaces for span in fence_spans(site) for surfaces in barrier(span)]
    things += [surfaces for plan in site.trees for surfaces in tree(plan, mount[:2])]
    return things + [lamp_post(lamp) for lamp in site.lamps]


def bake_depth(site: Site, mount: Point3) -> Panorama:
    """Enough for `Viewpoint.truth`, at a small part of a bake's cost. Every picture of it is black."""
    black, depth = np.zeros((1, 1, 4), np.uint8), Depth.open_ground()
    if not (things := own_surfaces(site, mount)):
        return Panorama(black, depth)
    rasteriser = Rasteriser(np.concatenate([each.corners for each in things]) - mount)
    bearings_rad = (np.arange(_COLUMNS) + 0.5) * math.tau / _COLUMNS - math.pi
    elevations_rad = math.pi / 2 - (np.arange(_ROWS) + 0.5) * math.pi / _ROWS
    strips = [rasteriser.cast(strip, elevations_rad).nearness for strip in bearings_rad.reshape(-1, _STRIP)]
    nearness = np.concatenate(strips)
    with np.errstate(divide="ignore", over="ignore"):
        solid_m = cv2.transpose((1 / np.cos(elevations_rad)).astype(np.float32) / nearness).astype(np.float16)
    return Panorama(black, depth._replace(solid_m=solid_m))
