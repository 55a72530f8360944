"""What the referee knows of one node."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from actors.arrays import Image
from actors.geometry import View
from actors.messages import Frame
from twin.devices.camera import Shot
from twin.scenario.node import Node
from twin.scoring.downtime import Downtime
from twin.world import Viewpoint


@dataclass(frozen=True, slots=True)
class Post:
    """`true_view` says where the lens really pointed for a frame, and `shot_at` is the simulated camera's.

    `margin_db` is that of the link to the gateway, if it is known. `pixels` are the camera's, if it draws any.
    """

    node: Node
    viewpoint: Viewpoint
    true_view: Callable[[Frame], View] = lambda frame: frame.view
    shot_at: Callable[[float], Shot] | None = None
    downtime: Downtime = field(default_factory=Downtime)
    margin_db: float | None = None
    pixels: Callable[[], Image] | None = None

    def smear_px(self, frame: Frame) -> float:
        return math.hypot(*self.shot_at(frame.taken_s).smear_px) if self.shot_at else 0.0
