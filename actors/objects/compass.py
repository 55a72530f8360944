"""Which way a camera points, from its pictures alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from cv2.typing import MatLike

from actors.arrays import Floats, Image
from actors.geometry import Box, Pose, View, pose_towards, wrap_deg

# All assumed.
_PIXELS = 400 * 225
_FEATURES = 300
_FEWEST = 14  # agreeing matches; pictures of different places seldom share half as many
_MOST_BITS = 56  # of 256, by which the two descriptors of a match may differ
_MOST_ZOOM, _LEAST_ZOOM = 1.7, 0.08  # between two pictures: as a ratio, and as a logarithm
_MOST_MISFIT = 0.25  # of the matches' spread; it allows for the roll that a wrongly given tilt adds to a pan
_FIT_PX = 4.0  # in the shrunken picture, with room for a lens that is not quite a pinhole
_BESIDE_PX = (-4, -4, 4, 4)  # likewise: features this near a person move with them
_STRIDE = 0.2  # of the picture's width: this far from every kept picture, a new one is kept
_BROAD = 0.12  # likewise: matches that spread less may lie on a look-alike, such as a second sign
_STILL = 0.002  # likewise: any less is noise
_MOST_KEPT = 96


@dataclass(frozen=True, slots=True)
class _Shot:
    view: View
    pixels: Floats
    descriptors: MatLike


class Compass:
    """Finds each picture's pan, tilt and zoom against pictures kept earlier. The first is taken at its word.

    Before it keeps a new one it tries all the old, oldest first. So a camera that has come full circle gets its first
    bearings back, even if its field of view was given wrongly.
    """

    def __init__(self) -> None:
        self._orb = cv2.ORB.create(_FEATURES, nlevels=3, edgeThreshold=15, fastThreshold=8)
        self._matcher = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True)
        self._kept: list[_Shot] = []
        self._anchor: _Shot | None = None
        self._pose: Pose | None = None

    def view(self, image: Image, given: View, people: Sequence[Box] = ()) -> View:
        """`given` with the estimated pose. A picture with nothing to go by but its `people` keeps the last."""
        shot = self._shot(image, replace(given, pose=self._pose or given.pose), people)
        if len(shot.pixels) < _FEWEST:
            return shot.view
        view = self._place(shot, self._anchor) if self._anchor else None
        if not (view and self._anchor and _apart(view, self._anchor.view) < _STRIDE):
            view = self._change_anchor(shot, view)
        if _apart(view, shot.view) < _STILL:
            view = shot.view
        self._pose = view.pose
        return view

    def _change_anchor(self, shot: _Shot, guess: View | None) -> View:
        found = [(view, old) for old in self._kept if (view := self._place(shot, old, guess))]
        view = found[0][0] if found else guess or shot.view
        # Only those that agree with the oldest: the rest lie across the seam of a circle that did not close.
        near = (old for own, old in found if max(_apart(own, view) * 4, _apart(old.view, view)) < _STRIDE)
        self._anchor = next(near, None)
        if self._anchor is None:
            self._anchor = replace(shot, view=view)
            self._kept.append(self._anchor)
            del self._kept[:-_MOST_KEPT]
        return view

    def _shot(self, image: Image, view: View, people: Sequence[Box]) -> _Shot:
        shrink = _shrink(view)
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        size = max(round(view.width * shrink), 1), max(round(view.height * shrink), 1)
        scenery = np.full(size[::-1], 255, np.uint8)
        for x1, y1, x2, y2 in (np.reshape(people, (-1, 4)) * shrink + _BESIDE_PX).astype(int).tolist():
            cv2.rectangle(scenery, (x1, y1), (x2, y2), 0, cv2.FILLED)
        points, descriptors = self._orb.detectAndCompute(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), scenery)
        return _Shot(view, (np.reshape([point.pt for point in points], (-1, 2)) + 0.5) / shrink, descriptors)

    def _place(self, shot: _Shot, old: _Shot, guess: View | None = None) -> View | None:
        """The view in which the features shared with `old` lie in the directions that they had there.

        Only broadly spread features may put it far from a `guess`.
        """
        matches = [m for m in self._matcher.match(shot.descriptors, old.descriptors) if m.distance <= _MOST_BITS]
        if len(matches) < _FEWEST:
            return None
        here, there = shot.pixels[[m.queryIdx for m in matches]], old.pixels[[m.trainIdx for m in matches]]
        fit, agreeing = cv2.findHomography(here, there, cv2.USAC_FAST, _FIT_PX / _shrink(shot.view), maxIters=300)
        if fit is None or np.count_nonzero(agreeing) < _FEWEST:
            return None
        here, wanted = here[agreeing.ravel() > 0], _unit(old.view.rays(there[agreeing.ravel() > 0]))
        view = replace(shot.view, pose=old.view.pose)
        for _ in range(3):
            zoom = view.pose.zoom * _spread(_unit(view.rays(here))) / _spread(wanted)
            if not 1 / _MOST_ZOOM < zoom / old.view.pose.zoom < _MOST_ZOOM:
                return None
            # A pan with a wrongly given lens looks like a little zoom, which must not add up.
            if abs(math.log(zoom / old.view.pose.zoom)) > _LEAST_ZOOM:
                view = replace(view, pose=replace(view.pose, zoom=zoom))
            goal, now = (pose_towards(*rays.mean(axis=0).tolist()) for rays in (wanted, _unit(view.rays(here))))
            pan_deg = wrap_deg(view.pose.pan_deg + (goal.pan_deg - now.pan_deg))
            tilt_deg = min(max(view.pose.tilt_deg + (goal.tilt_deg - now.tilt_deg), -90.0), 90.0)
            view = replace(view, pose=Pose(pan_deg, tilt_deg, view.pose.zoom))
        # A homography can fit chance matches, such as the windows of two blocks of flats. A turn of the head cannot.
        misfit = np.linalg.norm(_unit(view.rays(here)) - wanted, axis=1).mean() / _spread(wanted)
        is_look_alike = guess and _apart(view, guess) > 1 and _spread(here) < _BROAD * view.width
        return view if misfit < _MOST_MISFIT and not is_look_alike else None


def _shrink(view: View) -> float:
    return min(math.sqrt(_PIXELS / (view.width * view.height)), 1.0)


def _apart(a: View, b: View) -> float:
    """In widths of the picture."""
    return a.widths_from(b) + abs(math.log(a.pose.zoom / b.pose.zoom)) / 2


def _unit(rays: Floats) -> Floats:
    return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))


def _spread(rays: Floats) -> float:
    return math.sqrt(rays.var(axis=0).sum()) + 1e-9
