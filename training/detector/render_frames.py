"""Renders random sites in the twin, with true boxes: fences, climbers, crowds and dogs, by day and by night."""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from actors.errors import InputError
from actors.geometry import Point, Point3, Pose, View
from training.detector.photos import areas, intersections, write_labels
from twin.scenario.nuisances import Nuisance
from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.scenario.site import Building, Fence, Footpath, Lamp, Paving, Site, Tree
from twin.world import TrueBox, World
from twin.world.sensor import Sensor

# Assumptions: somewhat wider than the sites that people plan.
SURFACES = ("grass", "grass", "gravel", "paving", "asphalt")
TIMES = ("12:00", "12:00", "12:00", "12:00", "18:25", "02:00", "02:00", "02:00")  # one scene a site at each
INFRARED_M = (0, 20, 30, 30, 50)
FRAMES_A_SCENE = 5
EMPTY_SHARE = 0.12
SPAN_S = 40
NIGHT_EXPOSURE_S = 0.033
LEAST_VISIBLE, LEAST_LIT, MOST_COVERED = 0.4, 0.1, 0.7


def place(rng: np.random.Generator, nearest_m: float, farthest_m: float) -> Point:
    bearing, range_m = rng.uniform(0, 2 * math.pi), rng.uniform(nearest_m, farthest_m)
    return range_m * math.sin(bearing), range_m * math.cos(bearing)


def route(rng: np.random.Generator, nearest_m: float, farthest_m: float) -> tuple[Point, Point]:
    """Two places at least a metre apart."""
    ends = place(rng, nearest_m, farthest_m), place(rng, nearest_m, farthest_m)
    return ends if math.dist(*ends) > 1 else route(rng, nearest_m, farthest_m)


def random_site(rng: np.random.Generator) -> Site:
    """A yard round the origin, closed by four fences or walls."""
    corners = [(x * rng.uniform(9, 28), y * rng.uniform(9, 28)) for x, y in ((-1, 1), (1, 1), (1, -1), (-1, -1))]
    return Site(
        ground=str(rng.choice(SURFACES)),
        fences=[
            Fence(path=(corners[i - 1], corners[i]), height_m=rng.uniform(1.4, 2.5), solid=bool(rng.random() < 0.15))
            for i in range(4)
        ],
        buildings=[
            Building(at=place(rng, 14, 45), size=rng.uniform(3, 9, 3).tolist(), heading_deg=rng.uniform(0, 90))
            for _ in range(3)
        ],
        trees=[Tree(at=place(rng, 9, 55), height_m=rng.uniform(1.5, 10)) for _ in range(14)],
        paving=[Paving(at=place(rng, 5, 25), size=(12, 8), surface=str(rng.choice(SURFACES))) for _ in range(2)],
        paths=[Footpath(path=route(rng, 5, 40)) for _ in range(2)],
        lamps=[Lamp(at=place(rng, 6, 25), lumens=rng.uniform(1000, 8000)) for _ in range(3)],
    )


def random_people(rng: np.random.Generator, site: Site) -> Iterator[Person]:
    for fence in site.fences * 3:
        start, end = np.array(fence.path)
        spot = start + rng.uniform(0.15, 0.85) * (end - start)
        step = spot / np.linalg.norm(spot) * rng.choice((-1.5, 1.5))
        yield Person(
            does="fence_jump", start=rng.uniform(0, SPAN_S), path=np.array([spot + step, spot - step]).tolist()
        )
    for does in ("walking", "running") * 8:
        path, count = route(rng, 4, 45), int(rng.choice((1, 1, 2, 3)))
        yield Person(does=does, start=rng.uniform(0, SPAN_S), path=path, count=count)
    for does in ("loitering", "loitering", "circling", "gathering", "gathering", "dispersion"):
        yield Person(does=does, start=rng.uniform(0, SPAN_S / 2), at=place(rng, 6, 28))


def random_nuisances(rng: np.random.Generator) -> Iterator[Nuisance]:
    for kind in ("dog",) * 14 + ("headlights",) * 2:
        yield Nuisance(kind=kind, start=rng.uniform(0, SPAN_S), path=route(rng, 6, 25))
    if rng.random() < 0.2:
        yield Nuisance(kind="rain")


def random_world(rng: np.random.Generator, site: Site, start_time: str) -> World:
    while True:
        people, nuisances, seed = list(random_people(rng, site)), list(random_nuisances(rng)), int(rng.integers(2**31))
        try:
            return World.of(Scenario(site=site, people=people, nuisances=nuisances, seed=seed, start_time=start_time))
        except InputError:  # someone was put inside a building
            continue


def view_of(rng: np.random.Generator, target: Point3, mast_m: float) -> View:
    """A view that holds the target somewhere, mostly at the widest lens."""
    zoom = 1.0 if rng.random() < 0.7 else rng.uniform(1, 3)
    pan_deg = math.degrees(math.atan2(*target[:2])) + rng.uniform(-25, 25) / zoom
    tilt_deg = math.degrees(math.atan2(target[2] + 1 - mast_m, math.hypot(*target[:2]))) + rng.uniform(-12, 10) / zoom
    return View(640, 360, 60, Pose(pan_deg, tilt_deg, zoom))


def labelled(truth: list[TrueBox], view: View) -> np.ndarray:
    """Rows of x1, y1, x2, y2, scored. Those in the dark, or mostly hidden by scenery or others, are unscored."""
    boxes = np.array([true.box for true in truth]).reshape(-1, 4).clip(0, (view.width, view.height) * 2)
    covered = (intersections(boxes, boxes) * (boxes[:, 3] > boxes[:, 3, None])).max(1, initial=0)
    visible, lit = np.array([(true.visible, true.lit) for true in truth]).reshape(-1, 2).T
    return np.c_[boxes, (visible > LEAST_VISIBLE) & (lit > LEAST_LIT) & (covered < MOST_COVERED * areas(boxes))][
        visible > 0
    ]


def frames_of_scene(rng: np.random.Generator, world: World, mast_m: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    camera = world.viewpoint((0, 0, mast_m), float(rng.choice(INFRARED_M)))
    light = camera.lighting.at(0)
    sensor = Sensor(rng.uniform(0, 3) + light.darkness * rng.uniform(1, 5), rng)
    for _ in range(FRAMES_A_SCENE):
        time_s = rng.uniform(SPAN_S / 4, SPAN_S)
        feet = list(world.positions(time_s).values())
        climbing = [spot for spot in feet if spot[2] > 0.3]
        targets = climbing if climbing and rng.random() < 0.45 else feet
        view = view_of(rng, targets[rng.integers(len(targets))], mast_m)
        if rng.random() < EMPTY_SHARE:
            image, truth = camera.background(view), []
        else:
            image, truth = camera.render(view, time_s, light.darkness * NIGHT_EXPOSURE_S), camera.truth(view, time_s)
        smear_px = rng.uniform(0, 8) if rng.random() < 0.15 else 0.0
        yield sensor.expose(image, (smear_px, 0.0), grey=bool(light.infrared_m)), labelled(truth, view)


def frames_of_site(rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    site, mast_m = random_site(rng), rng.uniform(2.5, 8)
    for start_time in TIMES:
        yield from frames_of_scene(rng, random_world(rng, site, start_time), mast_m)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to fill")
    parser.add_argument("--sites", type=int, default=25)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, labels = np.random.default_rng(arguments.seed), []
    entries: list[dict[str, object]] = []
    (arguments.out / "images").mkdir(parents=True, exist_ok=True)
    for _ in range(arguments.sites):
        for image, boxes in frames_of_site(rng):
            name = f"{len(entries):05}.jpg"
            cv2.imwrite(str(arguments.out / "images" / name), image, [cv2.IMWRITE_JPEG_QUALITY, 93])
            entries.append({"id": len(entries), "file_name": name, "source": "rendered"})
            labels.append(boxes)
    write_labels(arguments.out / "annotations.json", entries, labels)


if __name__ == "__main__":
    main()
