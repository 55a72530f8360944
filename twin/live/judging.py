"""Scores a live run whose camera is simulated. With a real one, neither this nor any world code is loaded."""

from dataclasses import replace

from twin.live.scene import SceneCamera
from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.scoring.agenda import Agenda
from twin.scoring.latecomers import admit
from twin.scoring.post import Post
from twin.scoring.referee import Referee
from twin.world import World


class Judge:
    """Of a site with one node. Its `world` is the clock's thread's, and the scene draws from a copy."""

    def __init__(self, site: Scenario, scene: SceneCamera, margin_db: float | None, *, real_head: bool) -> None:
        [node], self.scene = site.nodes, scene
        self.world = world = World.of(site)
        self.viewpoint = world.viewpoint(node.at, node.camera.infrared_m)
        post = Post(node, self.viewpoint, margin_db=margin_db, pixels=scene.pixels)
        if not real_head:
            post = replace(post, true_view=scene.true_view, shot_at=scene.shot_at)
        self.referee = Referee(Agenda(site, world), world, [post])

    def admit(self, person: Person, now_s: float) -> Person:
        person, _ = admit(person, now_s, self.world, self.referee.agenda)
        self.scene.add_person(person)
        return person
