"""Steering by hand."""

from actors.errors import InputError
from actors.geometry import Pose
from twin.assembly.steering import gimbal_of
from twin.control.requests import Nudge
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario

_STEPS_A_VIEW, _ZOOM_STEP = 6, 4 / 3


def nudged(node: Node, pose: Pose, nudge: Nudge) -> Pose:
    """Within the head's limits."""
    step_deg = node.camera.fov_deg / pose.zoom / _STEPS_A_VIEW
    pan_deg, tilt_deg = pose.pan_deg + nudge.right * step_deg, pose.tilt_deg + nudge.up * step_deg / 2
    return gimbal_of(node).reachable(Pose(pan_deg, tilt_deg, pose.zoom * _ZOOM_STEP**nudge.closer))


def require_steerable(scenario: Scenario, node: Node) -> None:
    if node.devices.fixed:
        raise InputError(f"{node.name} has no head to steer: give it one with --head")
    if node.landmarks or node.usual or any(zone.units == "px" for zone in scenario.zones):
        raise InputError(f"{node.name} must keep its one view, for its landmarks, usual view or zones in pixels")
