"""The world of a recorded run, built again from its scenario: who was really where, and what the camera saw."""

from functools import cache

import cv2
import numpy as np

from actors.arrays import Image
from actors.messages import Frame
from twin.recording.commands import PersonAdded
from twin.recording.reader import Recording
from twin.world import Viewpoint, World


class Restaging:
    def __init__(self, recording: Recording) -> None:
        self.world, self._nodes = World.of(recording.scenario), {node.name: node for node in recording.scenario.nodes}
        for heard in recording.messages(kinds=[PersonAdded]):
            self.world.add_person(heard.message.person)
        self.viewpoint = cache(self._viewpoint)

    def picture(self, node: str, frame: Frame) -> Image:
        """From the pose that the head reported, with no noise, blur or fault."""
        viewpoint = self.viewpoint(node)
        image = viewpoint.render(frame.view, frame.taken_s)
        if viewpoint.lighting.at(frame.taken_s).infrared_m:
            return np.asarray(cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR))
        return image

    def _viewpoint(self, node: str) -> Viewpoint:
        return self.world.viewpoint(self._nodes[node].at, self._nodes[node].camera.infrared_m)
