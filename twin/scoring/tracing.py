"""Traces a false alert back to its track, and the track to what was really there."""

import math
from collections import deque
from dataclasses import dataclass, field

from actors.geometry import Box, View, angle_between_deg, overlap
from actors.messages import Alert, Tracks
from twin.scoring.agenda import Agenda
from twin.scoring.events import FalseTrack, Really
from twin.scoring.evidence import SAME_BOX
from twin.scoring.post import Post
from twin.wording import span
from twin.world import World

_STEP_S, _MOST_STEPS = 1.0, 60
_FORGOTTEN_S = 20.0  # less than a reboot, after which identities are used again
_RELATED_S = 30.0  # an alert this near in time to its person's event belongs with it
_NEAR_DEG = 5.0
_PART_OF_BOX = 0.1  # intersection over union: a dog or a car is taken for a person by a part of it


@dataclass(slots=True)
class _Trail:
    """The view and the box are those of `seen_s`."""

    seen_s: float
    view: View
    box: Box | None
    path: deque[tuple[float, float, float]] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))


class Tracer:
    """Keeps the last minute of each track of one node."""

    def __init__(self, post: Post, world: World, agenda: Agenda) -> None:
        self._post, self._world, self._agenda = post, world, agenda
        self._trails: dict[int, _Trail] = {}

    def note(self, seen: Tracks) -> None:
        time_s = seen.frame.taken_s
        self._trails = {key: trail for key, trail in self._trails.items() if time_s - trail.seen_s < _FORGOTTEN_S}
        if not seen.tracks:
            return
        view = self._post.true_view(seen.frame)
        for track in seen.tracks:
            trail = self._trails.setdefault(track.identity, _Trail(time_s, view, track.box))
            trail.seen_s, trail.view, trail.box = time_s, view, track.box
            if not trail.path or time_s - trail.path[-1][0] >= _STEP_S:
                trail.path.append((time_s, *track.at))

    def trace(self, alert: Alert) -> FalseTrack:
        """As the alert is raised. Of several tracks, the longest stands for them all."""
        trails = [self._trails[identity] for identity in alert.identities if identity in self._trails]
        if not trails:
            really, what = self._on_bearing(alert)
            return FalseTrack(list(alert.identities), [], really, f"It has no track, and on its bearing was {what}.")
        trail = max(trails, key=lambda trail: len(trail.path))
        really, what = self._in_box(trail, alert)
        path = [*(step for step in trail.path if step[0] < alert.time_s), (alert.time_s, *alert.at)]
        (start_s, x, y), names = path[0], ", ".join(map(str, alert.identities))
        who = f"Track{'s' * (len(alert.identities) > 1)} {names}"
        went = f"came from ({x:z.0f}, {y:z.0f}) in {span(alert.time_s - start_s)}"
        return FalseTrack(list(alert.identities), path, really, f"{who} {went}: really {what}.")

    def _in_box(self, trail: _Trail, alert: Alert) -> tuple[Really, str]:
        viewpoint, box, when = self._post.viewpoint, trail.box or (0, 0, 0, 0), (trail.view, trail.seen_s)
        people = {each.figure: overlap(each.box, box) for each in viewpoint.truth(*when) if each.visible}
        figure = max(people, key=people.__getitem__, default=0)
        if people.get(figure, 0) > SAME_BOX:
            return self._person(figure, alert)
        others: list[tuple[float, tuple[Really, str]]] = []
        others += [(overlap(other, box), (kind, f"a {kind}")) for kind, other in viewpoint.visitors(*when)]
        others += [(overlap(each.box, box), _object(each.thing, each.kind)) for each in viewpoint.things(*when)]
        others += [(people[figure], self._person(figure, alert))] if people else []
        share, found = max(others, default=(0, _NOTHING))
        return found if share > _PART_OF_BOX else _NOTHING

    def _on_bearing(self, alert: Alert) -> tuple[Really, str]:
        """An object's alert and `unusual` name a direction more than a place."""
        world, time_s, (x, y, _) = self._world, alert.time_s, self._post.node.at
        around = [(at, self._person(figure, alert)) for figure, at in world.positions(time_s).items()]
        around += [(at[:3], (kind, f"a {kind}")) for kind, at in world.warm_bodies(time_s) if kind != "person"]
        around += [(tuple(p.place(time_s)), _object(n, p.thing.kind)) for n, p in world.props.at(time_s).items()]
        towards = alert.at[0] - x, alert.at[1] - y
        offs = [(angle_between_deg((at[0] - x, at[1] - y), towards), it) for at, it in around]
        off_deg, found = min(offs, default=(math.inf, _NOTHING))
        return found if off_deg <= _NEAR_DEG else _NOTHING

    def _person(self, figure: int, alert: Alert) -> tuple[Really, str]:
        part = self._world.part(figure)
        for index in self._agenda.at(alert.time_s, _RELATED_S, _RELATED_S):
            if figure in (truth := self._agenda.truths[index]).figures:
                return "event", f"someone of the {truth.kind} event ({part})"
        return "passer_by", f"a passer-by ({part})"


_NOTHING: tuple[Really, str] = "nothing", "nothing but scenery"


def _object(index: int, kind: str) -> tuple[Really, str]:
    return "object", f"an object (objects[{index}], {kind})"
