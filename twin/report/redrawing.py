"""Fast mode draws no pixels, so its pictures are rendered afterwards, from the run's scenario, poses and times."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from actors.errors import InputError
from actors.geometry import overlap
from twin.devices.board import SimulatedBoard
from twin.devices.camera import SimulatedCamera
from twin.devices.head import SimulatedHead
from twin.devices.profile import Profile
from twin.output.exhibits import Still
from twin.output.jpeg import to_jpeg
from twin.report.items import Item
from twin.report.run import SavedRun
from twin.runtime.clock import Clock
from twin.runtime.station import Progress
from twin.scenario.node import Node
from twin.world import Viewpoint, World

MOST_NODES = 6  # each costs a bake
_SAME_BOX = 0.95

_Shown = tuple[Item, Still]


def redrawn(run: SavedRun, wanted: Sequence[_Shown], progress: Progress | None) -> tuple[list[_Shown], list[str]]:
    """The first of `wanted` decide which nodes are drawn."""
    if run.scenario is None or run.missing or run.summary.commands:
        why = "it was changed by hand" if run.summary.commands else "the files of its scenario are not all here"
        return [], [f"Fast mode draws no pictures, and this run's cannot be drawn afterwards: {why}."]
    names, drawn = list(dict.fromkeys(still.node for _, still in wanted)), list[_Shown]()
    nodes = [node for node in run.scenario.nodes if node.name in names[:MOST_NODES]]
    try:
        world = World.of(run.scenario.model_copy(update={"fast": False}))
        for done, node in enumerate(nodes):
            if progress:
                progress(done, len(nodes))
            viewpoint = world.viewpoint(node.at, node.camera.infrared_m)
            own = [(item, still) for item, still in wanted if still.node == node.name]
            if not all(_agrees(viewpoint, still) for _, still in own):
                return [], ["Fast mode draws no pictures, and this version would draw another scene: run again."]
            drawn += [(item, _rendered(node, run.profiles[node.name], viewpoint, still)) for item, still in own]
    except InputError as error:
        return [], [f"Fast mode draws no pictures, and this run's cannot be drawn afterwards: {error}."]
    notes = ["Fast mode works without pixels, so these were rendered afterwards, at the run's own poses and times."]
    return drawn, notes + [f"Only {MOST_NODES} nodes are drawn."] * (len(names) > MOST_NODES)


def _agrees(viewpoint: Viewpoint, still: Still) -> bool:
    """Whether the people of the event stand where they did in the run."""
    there = [each.box for each in viewpoint.truth(still.view, still.time_s)]
    return all(any(overlap(box, other) > _SAME_BOX for other in there) for box in still.truth)


def _rendered(node: Node, profile: Profile, viewpoint: Viewpoint, still: Still) -> Still:
    clock = Clock()
    head, board = (
        SimulatedHead(clock, node.head, node.patrol.pose),
        SimulatedBoard(clock, profile, cooling=node.cooling),
    )
    camera = SimulatedCamera(clock, node.camera, head, board, viewpoint, np.random.default_rng(0))
    view = replace(camera.shot().view, pose=still.view.pose)
    shot = camera.shot_at(0.0, still.time_s)._replace(view=view, smear_px=still.smear_px)
    return replace(still, jpeg=to_jpeg(camera.picture(shot)))
