"""What a node would have seen of an event, had it been looking. Without that, no outage could be blamed."""

import numpy as np

from actors.geometry import Point3, Pose, View
from actors.patrol.gimbal import LEAST_SIZE, onto_arc
from actors.tracking.mount import STATURE_M
from twin.assembly.steering import gimbal_of
from twin.scenario.node import Node
from twin.scoring.evidence import Tally, deciding
from twin.scoring.post import Post
from twin.scoring.sight import sight_of
from twin.scoring.truth import Truth
from twin.world import ThingBox, TrueBox, World

_MOMENTS = 7


def outlook(post: Post, truth: Truth, end_s: float, world: World) -> Tally:
    """At a few moments of the event, from the best pose that its patrol could have taken."""
    tally = Tally()
    for time_s in np.linspace(truth.start_s, end_s, 2 * _MOMENTS + 1)[1::2].tolist():
        seen: list[TrueBox | ThingBox]
        if truth.thing is not None:
            x, y, z = world.props.all[truth.thing].place(time_s).tolist()
            view = _facing(post.node, (x, y, z), zone=False)
            seen = [each for each in post.viewpoint.things(view, time_s) if each.thing == truth.thing]
        else:
            x, y, z = world.track(truth.figures[0]).at(time_s)[:3]
            view = _facing(post.node, (x, y, z + STATURE_M / 2), zone=truth.zone is not None)
            seen = [each for each in post.viewpoint.truth(view, time_s) if each.figure in truth.figures]
        tally.add(time_s, deciding(truth, [sight_of(each, view) for each in seen]))
    return tally


def _facing(node: Node, point: Point3, *, zone: bool) -> View:
    """An adaptive patrol zooms in on a zone that is too far for its widest view."""
    patrol, gimbal = node.patrol, gimbal_of(node)
    if patrol.kind == "fixed":
        return gimbal.view(patrol.pose)
    aim = gimbal.towards(point[:2], point[2])
    pan_deg, tilt_deg = aim.pan_deg, aim.tilt_deg
    if patrol.kind == "tour" and patrol.presets:
        nearest = min(patrol.presets, key=lambda preset: abs(gimbal.turn_deg(Pose(pan_deg), Pose(preset.pan_deg))))
        return gimbal.view(gimbal.reachable(Pose(nearest.pan_deg, tilt_deg, nearest.zoom or patrol.zoom)))
    range_m = float(np.hypot(*np.subtract(point, node.at)[:2]))
    zoom = patrol.zoom
    if zone and patrol.kind == "adaptive" and range_m <= patrol.range_m:
        zoom = max(zoom, 2 * LEAST_SIZE / float(gimbal.size_at(range_m)))
    tilt_deg = patrol.tilt_deg if patrol.kind == "sweep" else tilt_deg
    return gimbal.view(gimbal.reachable(Pose(onto_arc(pan_deg, patrol.between_deg), tilt_deg, zoom)))
