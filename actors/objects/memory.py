"""The default sampler: windows go where the panorama has changed, to earlier finds, and where none has been."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from actors.arrays import Floats
from actors.geometry import Box, Pose, View, overlap, wrap_deg
from actors.objects.examined import Examined
from actors.objects.mixture import valid_range
from actors.objects.novelty import Region, compare
from actors.objects.panorama import Panorama
from actors.objects.patch import Patch
from actors.objects.registration import Plane
from actors.objects.salience import peaks, salience
from actors.objects.windows import FAINT, Look, Verdict, slid_inside, square
from actors.vision.change import thumbnail

# All assumed.
_MARGIN = 1.05  # a window's side over that of the change in it
_CHANGE_WORTH, _SALIENT_WORTH, _BLIND_WORTH = 2.0, 1.0, 0.02
_LEAST_WORTH, _LEAST_WORTH_IN_HASTE = 0.005, 0.1
_BLIND_DRAWS = 24
_CAN_WAIT = 0.4  # the worth that is left to what the next frame will show too
_CUT = 0.3  # the worth that is left to a change that runs over the picture's edge


@dataclass(frozen=True, slots=True)
class _Change:
    worth: float
    cells: Plane


class MemorySampler:
    """Ranks changes, earlier finds and unexamined places on one scale, and stops when none is worth a window.

    The memory keeps what lay behind a change until a window has found nothing there. So a change that had no turn
    comes up again, and an object that was found goes on being framed by its own outline.
    """

    def __init__(self) -> None:
        self._panorama, self._examined = Panorama(), Examined()
        self._picture = self._remembered = np.zeros((0, 0, 3), np.uint8)
        self._pose: Pose | None = None
        self._changes: dict[Box, _Change] = {}

    def windows(self, look: Look) -> Iterator[Box]:
        self._picture = thumbnail(look.image)
        view = replace(look.view, width=self._picture.shape[1], height=self._picture.shape[0])
        cell_px = look.view.width / view.width
        sides = look.sides_px[0] / cell_px, look.sides_px[1] / cell_px
        seen = compare(self._picture, view, self._panorama, sides[0])
        self._changes = dict(_change(region, cell_px, look) for region in seen.regions[::-1])
        self._remembered = self._picture.copy()
        for region in seen.regions:
            cv2.copyTo(seen.expected, region.cells, self._remembered)
        self._panorama.keep(self._remembered, view)  # not a copy: `learn` still writes to it
        self._examined.enter(look, list(self._changes))
        unexplored = _unexplored(peaks(salience(self._picture), sides) * (cell_px, cell_px, cell_px, 1), look)
        coming, self._pose = _next_view(look.view, self._pose), look.view.pose
        for spent in range(look.count):
            offers = [
                *((self._examined.worth_of_change(box, change.worth), box) for box, change in self._changes.items()),
                *self._examined.second_looks(),
                self._examined.best_unexamined(unexplored),
            ]
            worth, window = max((worth * _urgency(window, look, coming), window) for worth, window in offers)
            if worth < (_LEAST_WORTH_IN_HASTE if spent and _is_hurried(look.view, coming) else _LEAST_WORTH):
                return
            yield window

    def learn(self, look: Look, verdict: Verdict) -> None:
        self._examined.add(verdict)
        for window in [window for window in self._changes if overlap(window, verdict.window) > 0.6]:
            change = self._changes.pop(window)
            if verdict.peak < FAINT:
                cv2.copyTo(self._picture, change.cells, self._remembered)


def _change(region: Region, cell_px: float, look: Look) -> tuple[Box, _Change]:
    x1, y1, x2, y2 = (cell_px * edge for edge in region.box)
    side = _MARGIN * max(x2 - x1, y2 - y1)
    worth = _CHANGE_WORTH * region.strength * min(look.sides_px[1] / side, 1) ** 2
    if min(x1, y1, look.view.width - x2, look.view.height - y2) < cell_px:
        worth *= _CUT
    window = square((x1 + x2) / 2, (y1 + y2) / 2, min(max(side, look.sides_px[0]), look.sides_px[1]))
    return slid_inside(window, look.view), _Change(worth, region.cells)


def _unexplored(salient: Floats, look: Look) -> Floats:
    """Rows of x1, y1, x2, y2 and worth: the salient windows, and some at random so that every place gets a turn."""
    blind = look.rng.uniform(*valid_range(look), (_BLIND_DRAWS, 3))
    worths = [*(_BLIND_WORTH + _SALIENT_WORTH * salient[:, 3] ** 2), *[_BLIND_WORTH] * len(blind)]
    boxes = [slid_inside(square(*row), look.view) for row in np.vstack([salient[:, :3], blind]).tolist()]
    return np.column_stack([boxes, np.multiply(worths, [_clear_of(look.people, box) for box in boxes])])


def _next_view(view: View, last: Pose | None) -> View | None:
    """If a panning camera carries on as it is."""
    turn_deg = wrap_deg(view.pose.pan_deg - last.pan_deg) if last else 0
    return replace(view, pose=replace(view.pose, pan_deg=view.pose.pan_deg + turn_deg)) if turn_deg else None


def _is_hurried(view: View, coming: View | None) -> bool:
    """Whether frames are so far apart that a poor window here costs a better one in the next."""
    return coming is not None and view.widths_from(coming) > 1 / 3


def _urgency(window: Box, look: Look, coming: View | None) -> float:
    """What the next frame will show whole can wait for it."""
    there = coming and Patch.of(window, look.view).window(coming)
    can_wait = coming and there and overlap(there, slid_inside(there, coming)) > 0.8
    return _clear_of(look.people, window) * (_CAN_WAIT if can_wait else 1)


def _clear_of(people: tuple[Box, ...], window: Box) -> float:
    """A person is a change too, and has been explained."""
    return 0.0 if any(overlap(person, window) > 0.2 for person in people) else 1.0
