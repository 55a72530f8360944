"""A drawn view whose speeds are known exactly: patterned figures crossing a patterned ground."""

from dataclasses import dataclass

import cv2
import numpy as np
import pytest

from actors.usual.learning import Learner
from actors.usual.scoring import Scorer


def _pattern(seed, width, height, contrast):
    coarse = np.random.default_rng(seed).uniform(-contrast, contrast, (height // 5 + 1, width // 5 + 1))
    return (120 + cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)).clip(0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Figure:
    """Goes to the right along a row, and comes in again at the left."""

    y: int
    speed_px_s: float
    x: float = 20
    height: int = 36
    width: int = 16
    detected: bool = True
    until_s: float = np.inf

    def box(self, time_s):
        x = (self.x + self.speed_px_s * time_s) % (320 - self.width)
        return x, self.y - self.height / 2, x + self.width, self.y + self.height / 2


class Stage:
    """320 x 216 pixels."""

    Figure = Figure
    WALK_PX_S = 26  # 0.72 body heights a second: 1.25 m/s
    _ground = _pattern(0, 640, 216, 25)
    _cloth = _pattern(1, 80, 80, 110)

    def walkers(self, speed_px_s=WALK_PX_S, **more):
        return [Figure(y, speed_px_s, x, **more) for x, y in [(20, 30), (150, 80), (90, 130), (210, 180)]]

    def frames(self, figures, duration_s, fps=10, pan_px=lambda time_s: 0):
        for time_s in (np.arange(round(duration_s * fps)) / fps).tolist():
            pan = pan_px(time_s)
            grey = cv2.warpAffine(self._ground, np.array([[1.0, 0, -pan - 10], [0, 1, 0]]), (320, 216))
            boxes = []
            for figure in (figure for figure in figures if time_s < figure.until_s):
                x1, y1, x2, y2 = np.subtract(figure.box(time_s), (pan, 0, pan, 0))
                cloth, place = self._cloth[: figure.height, : figure.width], np.array([[1, 0, x1], [0, 1, y1]])
                cv2.warpAffine(cloth, place, (320, 216), grey, borderMode=cv2.BORDER_TRANSPARENT)
                boxes += [(x1, y1, x2, y2, 0.9)] * figure.detected
            yield cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), time_s, np.array(boxes, np.float32).reshape(-1, 5)

    def learn(self, *clips):
        learner = Learner()
        for clip in clips:
            for frame in clip:
                learner.add(*frame)
            learner.cut()
        return learner.finish()

    def watch(self, usual, frames):
        scorer = Scorer(usual)
        return [scorer.score(*frame) for frame in frames]

    def scores(self, usual, frames):
        return np.array([strangeness.score for strangeness in self.watch(usual, frames)])


@pytest.fixture(scope="session")
def stage():
    return Stage()


@pytest.fixture(scope="session")
def walkway(stage):
    """The view, learned from four walkers."""
    return stage.learn(stage.frames(stage.walkers(), 12))
