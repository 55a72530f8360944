"""Times the renderer beside py360convert, on one thread: `python benchmarks/rendering.py`.

Times are CPU times, so other work on the machine matters little. Compare them only within one run.
"""

import math
import statistics
import time
from collections.abc import Callable

import cv2
import numpy as np
import py360convert

from actors.geometry import Pose, View
from twin import Nuisance, Person, Scenario, Site
from twin.world import Viewpoint, World
from twin.world.cache import baked
from twin.world.sensor import Sensor

SITE = Site.model_validate(
    {
        "fences": [[[-20, 18], [20, 18]]],
        "buildings": [{"at": [14, -10]}, {"at": [12, 28]}],
        "trees": [[-3, 30], [14, 13], [24, 25]],
        "paving": [{"at": [2, 9], "size": [10, 6]}],
        "lamps": [[-6, 14]],
    }
)
MOUNT = (0, 0, 5)
GATHERED_S, EMPTY_S = 8.0, 100.0
ROUNDS = 9


def view(pan_deg: float = 0, tilt_deg: float = -18) -> View:
    return View(640, 360, 60, Pose(pan_deg, tilt_deg))


def viewpoint(start_time: str = "12:00", *nuisances: Nuisance) -> Viewpoint:
    people = [Person(does="gathering", at=(0, 13), count=5)]
    scenario = Scenario(seed=1, start_time=start_time, site=SITE, people=people, nuisances=nuisances)
    return World.of(scenario).viewpoint(MOUNT, infrared_m=30)


def mean_ms(draw: Callable[[float], object], count: int) -> float:
    """`draw` gets a number from 0 to 1 that it has not had before, so that no cache of whole views can help."""
    shares = np.sort(np.random.default_rng().random(count)).tolist()
    start_s = time.process_time()
    for share in shares:
        draw(share)
    return (time.process_time() - start_s) / count * 1000


def compare_views() -> None:
    camera, sensor = viewpoint(), Sensor(2, np.random.default_rng(1))
    panorama = cv2.cvtColor(baked(SITE, MOUNT).colour, cv2.COLOR_BGRA2BGR)
    fov_deg = 60, math.degrees(2 * math.atan(180 / view().focal_px))

    def frame(share: float) -> object:
        return sensor.expose(camera.render(view(20 * share - 10), GATHERED_S + share), (4, 0))

    def night(*nuisances: Nuisance) -> Callable[[float], object]:
        dark, grainy = viewpoint("02:00", *nuisances), Sensor(5, np.random.default_rng(1))
        return lambda share: grainy.expose(dark.render(still, EMPTY_S + share, 0.033), grey=True)

    still, dark = view(), viewpoint("02:00")
    car = Nuisance(kind="headlights", start=EMPTY_S - 2, path=((0, 50), (0, 20)))
    cases: dict[str, tuple[Callable[[float], object], int]] = {
        "py360convert, panning": (lambda s: py360convert.e2p(panorama, fov_deg, 360 * s - 180, -18, (360, 640)), 8),
        "bare view, panning": (lambda s: camera.background(view(360 * s - 180)), 100),
        "bare view, tilting": (lambda s: camera.background(view(0, -40 * s)), 50),
        "five people, noise and blur, panning": (frame, 50),
        "five people, noise, still": (lambda s: sensor.expose(camera.render(still, GATHERED_S + s)), 50),
        "nobody, noise, still": (lambda s: sensor.expose(camera.render(still, EMPTY_S + s)), 200),
        "infrared, bare view, panning": (lambda s: dark.background(view(360 * s - 180)), 100),
        "infrared, nobody, noise, still": (night(), 200),
        "the same in wind": (night(Nuisance(kind="wind", strength=1)), 50),
        "the same in rain": (night(Nuisance(kind="rain", strength=1)), 50),
        "the same in headlights": (night(car), 50),
        "true boxes of five people": (lambda s: camera.truth(view(20 * s - 10), GATHERED_S + s), 50),
    }
    rounds = [[mean_ms(*case) for case in cases.values()] for _ in range(ROUNDS)]
    medians_ms = [statistics.median(times_ms) for times_ms in zip(*rounds, strict=True)]
    for name, median_ms in zip(cases, medians_ms, strict=True):
        print(f"{name:40}{median_ms:7.2f} ms{medians_ms[0] / median_ms:7.1f} x")


def growth() -> None:
    """A panning frame with noise and blur, as the pixels and then the people grow."""

    def case(width: int, count: int) -> tuple[Callable[[float], object], int]:
        people = [Person(does="loitering", at=(n % 10 - 4.5, 13 + n // 10 / 2)) for n in range(count)]
        camera, sensor = World(SITE, people, 1).viewpoint(MOUNT), Sensor(2, np.random.default_rng(1))

        def frame(share: float) -> object:
            seen = View(width, width * 9 // 16, 60, Pose(8 * share - 4, -18))
            return sensor.expose(camera.render(seen, GATHERED_S + share), (width / 1000, 0))

        frame(0)
        return frame, 6

    sizes = ((640, 5), (2048, 5), (640, 50))
    cases = [case(*size) for size in sizes]
    medians_ms = np.median([[mean_ms(*each) for each in cases] for _ in range(ROUNDS)], axis=0)
    for (width, count), median_ms in zip(sizes, medians_ms, strict=True):
        print(f"{f'{width} px wide, {count} people':40}{median_ms:7.2f} ms{median_ms / medians_ms[0]:7.1f} x")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    compare_views()
    growth()
