"""What should raise an alert: scripted anomalies, objects searched for, and whoever sets off an armed zone."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from copy import deepcopy
from operator import attrgetter
from typing import NamedTuple

from twin.scenario.scenario import Scenario
from twin.scoring.trespass import STEP_S, ZoneWatcher, walks
from twin.scoring.truth import Truth
from twin.world import World
from twin.world.timeline import Timeline

_STEPS_AT_ONCE = 240
_STANDS = 16  # are kept to go back to, so that adding someone late in a long run is quick
_START = attrgetter("start_s")


class _Stand(NamedTuple):
    """How far the work had got. All that starts before `settled_s` was in `truths`."""

    watched_s: float
    settled_s: float
    watchers: list[ZoneWatcher]


class Agenda:
    """`truths` are earliest first, and final. They are worked out as far as the moments that were asked about."""

    def __init__(self, scenario: Scenario, world: World) -> None:
        self._scenario, self._world = scenario, world
        self.truths: list[Truth] = []
        watchers = [ZoneWatcher(zone, scenario) for zone in scenario.zones if not zone.ignore]
        self._first, self._stands = _Stand(0.0, -math.inf, watchers), deque[_Stand](maxlen=_STANDS)
        self._asked_s = 0.0
        self.reconsider(0.0)

    def reconsider(self, from_s: float) -> None:
        """Once someone who comes then has been added to the world. Those that begin before keep their indices."""
        while self._stands and self._stands[-1].watched_s > from_s:
            self._stands.pop()
        self._watched_s, self._settled_s, self._watchers = deepcopy(self._stands[-1] if self._stands else self._first)
        del self.truths[bisect_left(self.truths, self._settled_s, key=_START) :]
        self._timeline, world = Timeline(self.truths), self._world
        scripted = [Truth(i.kind, i.figures, i.start_s, i.end_s, i.at) for i in world.incidents]
        scripted += _things(self._scenario, world)
        self._scripted = sorted((t for t in scripted if self._settled_s <= t.start_s < world.duration_s), key=_START)
        self.reach(self._asked_s)

    def at(self, time_s: float, before_s: float = 0.0, after_s: float = 0.0) -> list[int]:
        """The indices of those under way, or within these margins of it."""
        self.reach(time_s + before_s)
        return self._timeline.at(time_s, before_s, after_s)

    def reach(self, time_s: float) -> list[Truth]:
        """`truths`, once they hold all that have begun by then."""
        self._asked_s = time_s = min(max(self._asked_s, time_s), self._world.duration_s)
        if self._settled_s <= time_s:
            self._stands.append(deepcopy(_Stand(self._watched_s, self._settled_s, self._watchers)))
        while self._settled_s <= time_s:
            self._settled_s, settled = self._watch_on(), []
            for waiting in (self._scripted, *(watcher.found for watcher in self._watchers)):
                count = bisect_left(waiting, self._settled_s, key=_START)
                settled += waiting[:count]
                del waiting[:count]
            if settled:
                self.truths += sorted(settled, key=_START)
                self._timeline.extend(self.truths[-len(settled) :])
        return self.truths

    def _watch_on(self) -> float:
        """The next stretch with anyone in it, so that empty hours cost nothing. Returns how far all is settled."""
        if not self._watchers or (next_s := self._world.next_person_s(self._watched_s)) >= self._world.duration_s:
            return math.inf
        first = math.ceil(next_s / STEP_S)
        steps = range(first, first + _STEPS_AT_ONCE)
        self._watched_s, walked = steps.stop * STEP_S, walks(self._world, steps)
        for watcher in self._watchers:
            watcher.watch(steps, walked)
        return min(watcher.settled_s(self._watched_s) for watcher in self._watchers)


def _things(scenario: Scenario, world: World) -> Iterator[Truth]:
    wanted = {node.name: node.search.names for node in scenario.nodes}
    for index, prop in enumerate(world.props.all):
        thing, (x, y, _) = prop.thing, prop.place(prop.thing.start).tolist()
        if searchers := frozenset(name for name, kinds in wanted.items() if thing.kind in kinds):
            yield Truth(thing.kind, (), thing.start, min(thing.end_s, world.duration_s), (x, y), None, index, searchers)
