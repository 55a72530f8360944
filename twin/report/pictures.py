"""Chooses the frames to show, and says what to draw over each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

import numpy as np

from actors.arrays import Image
from actors.geometry import Box, View
from actors.tracking.mount import KnownMount
from twin.output.exhibits import Still
from twin.output.jpeg import from_jpeg, to_jpeg
from twin.output.overlay import window_grade, zone_pixels
from twin.report.items import Item
from twin.report.run import SavedRun
from twin.runtime.station import Progress
from twin.wording import counted, spoken

MOST_OF_AN_OUTCOME, MOST_ALIKE = 8, 3
_SMALL_SHARE = 0.2  # of the picture's height: a smaller subject is shown enlarged as well
_NO_FRAMES = ("asleep", "still_waking", "no_power", "overheated")
_ORDER = ("missed", "false", "waiting", "caught", "alert")

_Still = TypeVar("_Still")


class Outline(NamedTuple):
    look: str
    box: Box
    label: str = ""


class Picture(NamedTuple):
    """`zones` are lines in the pixels of the still's view. `inset` is a JPEG of the subject alone."""

    item: Item
    still: Still
    outlines: list[Outline]
    zones: list[str]
    inset: str | None
    inset_left: bool


def pictures_of(run: SavedRun, items: Sequence[Item], progress: Progress | None) -> tuple[list[Picture], list[str]]:
    """With sentences on where they come from, and on what is left out."""
    by_key: dict[tuple[int | None, int | None], Item] = {
        (None, i.index) if i.outcome == "false" else (i.index, None): i for i in items
    }
    found = [(item, still) for still in run.stills if (item := by_key.get((still.event, still.alert)))]
    chosen, notes = _varied(found), list[str]()
    if run.summary.events is None and items:
        from twin.report.recorded import recorded

        chosen, notes = recorded(run, [item for item, _ in _varied([(item, None) for item in items])])
    elif run.summary.fast and chosen:
        from twin.report.redrawing import redrawn

        chosen, notes = redrawn(run, chosen, progress)
    images = [(item, still, from_jpeg(still.jpeg or "")) for item, still in sorted(chosen, key=lambda c: c[0].number)]
    pictures = [_picture(run, item, still, image) for item, still, image in images if image is not None]
    if damaged := len(images) - len(pictures):
        notes.append(f"{counted(damaged, 'picture').capitalize()} could not be read.")
    if 0 < len(pictures) < len(items):
        notes.append(f"Here are {len(pictures)} of the {len(items):,}.")
    if any(event.miss_cause in _NO_FRAMES for event in run.summary.events or ()):
        notes.append("A node that is off or asleep takes no picture.")
    return pictures, notes


def _varied(found: Sequence[tuple[Item, _Still]]) -> list[tuple[Item, _Still]]:
    """A few of each outcome, misses first, taking each kind and cause in turn."""
    chosen: list[tuple[Item, _Still]] = []
    for outcome in _ORDER:
        seen, ranked = Counter[tuple[str, str]](), []
        for item, still in (each for each in found if each[0].outcome == outcome):
            sort = item.name, item.result * (outcome == "missed")
            ranked += [(seen[sort], item.number, item, still)] * (seen[sort] < MOST_ALIKE)
            seen[sort] += 1
        chosen += [each[2:] for each in sorted(ranked, key=lambda each: each[:2])[:MOST_OF_AN_OUTCOME]]
    return chosen


def _picture(run: SavedRun, item: Item, still: Still, image: Image) -> Picture:
    hits = [each for each in still.windows if each.hit and each.kind == item.source.kind]
    gap_px = still.view.height / 120
    named = [each.box for each in still.tracks if each.alerted]
    outlines = [Outline("alerted" if each.alerted else "tracked", _wider(each.box, gap_px)) for each in still.tracks]
    outlines += [Outline("truth", _wider(box, 2 * gap_px)) for box in still.truth if not named]
    for each in still.windows:
        said = f"{spoken(each.kind)} {each.probability:.0%}" * each.hit
        outlines.append(Outline(f"window {window_grade(each)}", each.window, said))
    subject = still.truth or named or [each.window for each in hits]
    inset, is_left = _inset(image, still.view, subject)
    return Picture(item, still, outlines, list(_zone_lines(run, still)), inset, is_left)


def _wider(box: Box, by_px: float) -> Box:
    """So that the line covers no part of a small figure."""
    return box[0] - by_px, box[1] - by_px, box[2] + by_px, box[3] + by_px


def _inset(image: Image, view: View, subject: Sequence[Box]) -> tuple[str | None, bool]:
    if not subject:
        return None, False
    corners, (height, width) = np.reshape(subject, (-1, 2)) * image.shape[0] / view.height, image.shape[:2]
    (x, y), size_px = (corners.min(axis=0) + corners.max(axis=0)) / 2, np.ptp(corners, axis=0).max()
    if size_px > _SMALL_SHARE * height or not (0 < x < width and 0 < y < height):
        return None, False
    side = min(round(max(1.3 * size_px, height / 12)), width, height)
    left, top = (round(min(max(middle - side / 2, 0), most - side)) for middle, most in ((x, width), (y, height)))
    return to_jpeg(image[top : top + side, left : left + side]), bool(x > width / 2)


def _zone_lines(run: SavedRun, still: Still) -> Iterator[str]:
    """As the `points` of SVG polylines. A real camera that goes by landmarks has no mount to draw them from."""
    if run.scenario is None or not (node := run.settings.get(still.node)):
        return
    surveyed, size = node.landmarks and run.summary.events is None, (still.view.width, still.view.height)
    sightlines = None if surveyed else KnownMount(node.at).sightlines(still.view)
    for zone in run.scenario.zones:
        if not zone.ignore and (points := zone_pixels(zone, sightlines)) is not None:
            near = (np.abs(points / size - 0.5).max(axis=1) < 1).tolist()
            for is_near, steps in groupby(zip(near, points.tolist(), strict=True), lambda step: step[0]):
                if is_near:
                    yield " ".join(f"{x:.1f},{y:.1f}" for _, (x, y) in list(steps)[:2000])
