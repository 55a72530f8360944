"""Runs the real detector, encoder and change gate on rendered clips, and notes what they made of each person."""

import argparse
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from actors.arrays import Boxes, Floats, Image
from actors.errors import InputError
from actors.geometry import Pose, View, overlap
from actors.vision.appearance import load_encoder
from actors.vision.change import changed_regions, thumbnail
from actors.vision.closer import is_small, look_closer
from actors.vision.detector import load_detector
from scenarios.layouts import busy
from twin import Person, Scenario
from twin.devices.camera import exposure_and_noise
from twin.fast.sketch import Sitter, Sketch, cues_of, share_inside, shift_px, sketch
from twin.scenario.camera import Camera
from twin.scenario.site import Lamp
from twin.streams import stream
from twin.world import Viewpoint, World
from twin.world.sensor import Sensor

SEEDS = range(7000, 7008)  # no benchmark uses these
# The hours, at the equinox; how far off people are; and how much higher the camera aims.
PASSES = (("12:00", "12:00", "18:20", "23:00", "23:00"), (7, 60), 0), (("12:00",), (30, 170), 9)
CLIPS, SLOT_S = 6, 90
MOMENTS_S = np.concatenate([np.arange(20) / 8, 3 + np.arange(6) / 2, 6 + 1.5 * np.arange(4)])
MAGNIFICATION = 2  # of a closer look
SAME_PERSON = 0.3  # the least overlap


def party(
    rng: np.random.Generator, ahead: Callable[[float, float], Floats], start_s: float, ranges_m: Sequence[float]
) -> Person:
    """Some behaviour that is under way a few seconds after `start_s`."""
    does = rng.choice(["walking"] * 4 + ["loitering"] * 3 + ["running", "circling", "gathering", "meeting"])
    range_m = math.exp(rng.uniform(*np.log(ranges_m)))
    at = ahead(rng.uniform(-0.5, 0.5) * range_m, range_m)
    if does in ("walking", "running"):
        way = rng.normal(size=2)
        way *= (7 if does == "walking" else 12) / np.linalg.norm(way)
        count = int(rng.choice([1, 1, 1, 2, 3]))
        return Person(does=does, start=start_s + 12, path=[tuple(at - way), tuple(at + way)], count=count)
    return Person(does=does, start=start_s, at=tuple(at), duration=20)


def staged(base: Scenario, hour: str, ranges_m: Sequence[float], rng: np.random.Generator) -> World:
    node = base.nodes[0]
    pan = math.radians(node.patrol.pose.pan_deg)

    def ahead(right_m: float, out_m: float) -> Floats:
        return np.array([[math.cos(pan), math.sin(pan)], [-math.sin(pan), math.cos(pan)]]) @ (right_m, out_m)

    start, end = np.array(base.site.fences[0].path)
    along = (end - start) / np.linalg.norm(end - start)
    people: list[Person] = []
    for slot_s in range(0, CLIPS * SLOT_S, SLOT_S):
        over = (start + end) / 2 + along * rng.uniform(-7, 7)
        across = along[::-1] * (3, -3) * rng.choice((-1, 1))
        jump = Person(does="fence_jump", start=slot_s + 10.5, path=[tuple(over - across), tuple(over + across)])
        for person in [jump, *(party(rng, ahead, slot_s, ranges_m) for _ in range(rng.integers(3, 9)))]:
            try:
                World(base.site, [*people, person], base.seed)
                people.append(person)
            except InputError:
                pass
    keys = {"people": people, "traffic": [], "nuisances": [], "start_time": hour}
    return World.of(type(base).model_validate(dict(base) | keys))


class Observer:
    def __init__(self) -> None:
        self.detector, self.encoder = load_detector(), load_encoder()
        self.rows: dict[str, list[tuple[float, ...]]] = defaultdict(list)
        self.clip = 0

    def film(self, world: World, viewpoint: Viewpoint, pose: Pose, start_s: float, rng: np.random.Generator) -> None:
        self.clip += 1
        width = int(rng.choice([640] * 4 + [320, 1280]))
        aim = Pose(
            pose.pan_deg + rng.uniform(-8, 8), pose.tilt_deg + rng.uniform(0, 9), rng.choice([1] * 4 + [1.6, 2.5])
        )
        view, light = View(width, width * 9 // 16, 60, aim), viewpoint.lighting.at(start_s)
        exposure_s, noise = exposure_and_noise(Camera(), light.darkness)
        noise *= rng.choice([1, 1, 1, 0.3, 2.4])
        smear_px = rng.choice([0, 0, 0, rng.uniform(0, 4), rng.uniform(0, 30)]) * width / 640
        sensor, grey = Sensor(noise, rng), bool(light.infrared_m)
        before: list[tuple[Image, Sketch]] = []
        for time_s in (start_s + MOMENTS_S).tolist():
            image = sensor.expose(viewpoint.render(view, time_s, exposure_s), (smear_px, 0), noise, grey)
            truth, feet = viewpoint.truth(view, time_s), world.positions(time_s)
            drawn = sketch(view, time_s, truth, feet, noise=noise, smear_px=smear_px, grey=grey)
            self.detect(image, drawn, rng)
            before = [*before[-3:], (thumbnail(image), drawn)]
            if len(before) > 1 and not smear_px:
                self.compare(before[rng.integers(len(before) - 1)], before[-1])

    def detect(self, image: Image, drawn: Sketch, rng: np.random.Generator) -> None:
        scale, people = self.detector.scale_for(drawn.view.width, drawn.view.height), drawn.people
        boxes = self.detector.detect(image)
        owners = matched(boxes, people)
        self.rows["frames"].append((self.clip, drawn.grey, image[..., 0].size * scale**2 / 1e6))
        for index, (person, cues) in enumerate(zip(people, cues_of(people, scale), strict=True)):
            box = boxes[owners[index]] if index in owners else None
            self.note(drawn, person, cues, box, closer=False)
            if box is not None and box[4] > 0.3 and rng.random() < 0.4:
                self.rows["looks"].append((len(self.rows["people"]) - 1, *self.encoder.encode(image, box[None])[0]))
        for box in np.delete(boxes, list(owners.values()), axis=0).tolist():
            whole = max(people, key=lambda person: share_inside(box, person.box), default=None)
            if whole and share_inside(box, whole.box) > SAME_PERSON:
                self.rows["parts"].append((*((np.array(box[:4]) - whole.box) / whole.height_px), box[4]))
            else:
                self.rows["strays"].append((self.clip, drawn.grey, *(np.array(box[:4]) * scale), box[4]))
        small = [person for person in people if is_small(person.box, scale)]
        for person in (small[index] for index in rng.permutation(len(small))[:2]):
            boxes, _ = look_closer(self.detector, image, [person.box], np.zeros((0, 5), np.float32))
            row = matched(boxes, people).get(people.index(person))
            cues = cues_of([person], scale * MAGNIFICATION)[0]
            self.note(drawn, person, cues, None if row is None else boxes[row], closer=True)

    def note(self, drawn: Sketch, person: Sitter, cues: Floats, box: Boxes | None, *, closer: bool) -> None:
        """Each row: clip, figure, time, feet, closer; the cues; the four edges' errors in heights, and the score."""
        found = np.zeros(5) if box is None else (*((box[:4] - person.box) / person.height_px), box[4])
        self.rows["people"].append((self.clip, person.figure, drawn.taken_s, *person.feet, closer, *cues, *found))

    def compare(self, earlier: tuple[Image, Sketch], later: tuple[Image, Sketch]) -> None:
        """Only for people who stand apart, so that a region can be of nobody else."""
        view = later[1].view
        regions = changed_regions(earlier[0], later[0], view.width, view.height)
        was, scale = {person.figure: person.box for person in earlier[1].people}, 640 / view.width
        for person, cues in zip(later[1].people, cues_of(later[1].people, scale), strict=True):
            x1, y1, x2, y2 = person.box
            around = (x1 - person.height_px, y1 - 8, x2 + person.height_px, y2 + 8)
            if person.figure in was and sum(bool(overlap(around, other.box)) for other in later[1].people) == 1:
                own = [region for region in regions if overlap(region, person.box)]
                side_px = max((max(r[2] - r[0], r[3] - r[1]) for r in own), default=0) * scale
                self.rows["changes"].append((*cues, shift_px(was[person.figure], person.box) * scale, side_px))


def matched(boxes: Boxes, people: Sequence[Sitter]) -> dict[int, int]:
    """The row of each person's box. Better boxes choose first."""
    owners = {}
    for row, box in enumerate(boxes.tolist()):
        fits = {index: overlap(box, person.box) for index, person in enumerate(people) if index not in owners}
        if fits and fits[best := max(fits, key=fits.__getitem__)] >= SAME_PERSON:
            owners[best] = row
    return owners


def observe(observer: Observer, path: Path, hours: Sequence[str], ranges_m: Sequence[float], raised_deg: float) -> None:
    for seed in SEEDS:
        base, rng = busy(seed), stream(seed, "rates")
        node = base.nodes[0]
        pose = Pose(node.patrol.pose.pan_deg, node.patrol.pose.tilt_deg + raised_deg)
        lamp = Lamp(at=tuple(np.mean(base.site.fences[0].path, axis=0) * 0.7 + 3), lumens=rng.uniform(500, 4000))
        base = base.model_copy(update={"site": base.site.model_copy(update={"lamps": (lamp,)})}) if seed % 2 else base
        for number, hour in enumerate(hours):
            world = staged(base.model_copy(update={"seed": 10 * seed + number}), hour, ranges_m, rng)
            viewpoint = world.viewpoint(node.at, 0 if number == 4 and seed % 2 else rng.uniform(12, 45))
            for clip in range(CLIPS):
                observer.film(world, viewpoint, pose, clip * SLOT_S + 12.2, rng)
        tables = {name: np.array(rows, np.float32) for name, rows in observer.rows.items()}
        np.savez_compressed(path, allow_pickle=False, **tables)
        print(seed, {name: len(rows) for name, rows in observer.rows.items()}, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the .npz file to write")
    path, observer = parser.parse_args().out, Observer()
    for each in PASSES:
        observe(observer, path, *each)


if __name__ == "__main__":
    main()
