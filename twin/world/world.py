"""A site with its people, for one seed."""

from collections.abc import Sequence
from typing import Literal, Self

from actors.geometry import Point3
from actors.schedule import Location
from twin.scenario.nuisances import Nuisance
from twin.scenario.objects import Thing
from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.scenario.site import Site
from twin.scenario.traffic import Replay, Traffic
from twin.world.cache import baked
from twin.world.calendar import Calendar
from twin.world.layout import Layout, require_outdoors
from twin.world.light.hour import Lighting
from twin.world.nuisances.car import Car
from twin.world.nuisances.programme import Programme
from twin.world.people.cast import Cast
from twin.world.people.choreography import Incident
from twin.world.people.incidents import with_incidents
from twin.world.people.track import Stance, Track
from twin.world.photograph import open_photograph
from twin.world.things.props import Props
from twin.world.viewpoint import Viewpoint

_AFTERMATH_S, _SEARCH_S, _BACKGROUND_S = 30.0, 90.0, 600.0
_NOON = Calendar(Scenario().start_moment, Location())


class World:
    """`incidents` are in the order of `people`, and `end_s` is when the last scripted person has left.

    `duration_s` is how long a run lasts, and so how long traffic and nuisances keep coming. Objects' bearings and
    sizes in degrees are as seen from `origin`. With `depth_only`, viewpoints give the truth but no pictures.
    """

    def __init__(
        self,
        site: Site,
        people: Sequence[Person],
        seed: int,
        *,
        traffic: Sequence[Traffic] = (),
        replays: Sequence[Replay] = (),
        nuisances: Sequence[Nuisance] = (),
        objects: Sequence[Thing] = (),
        origin: Point3 = (0, 0, 5),
        duration_s: float | None = None,
        calendar: Calendar = _NOON,
        depth_only: bool = False,
    ) -> None:
        self._depth_only = depth_only
        self._site, self._calendar, layout = site, calendar, Layout(site)
        self._cast = Cast(layout, seed)
        self._cast.add_people(people)
        self._cast.add_replays(replays)
        self.props = Props(objects, origin, on_photograph=bool(site.panorama))
        self.duration_s = duration_s or max(
            self._cast.end_s + _AFTERMATH_S,
            _BACKGROUND_S if traffic or nuisances else 0,
            self.props.settled_s + _SEARCH_S if objects else 0,
        )
        self._cast.add_traffic(traffic, calendar, self.duration_s)
        self._nuisances = Programme(layout, nuisances, seed, self.duration_s)
        self.incidents: tuple[Incident, ...] = tuple(self._cast.incidents)
        self.end_s = self._cast.end_s

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        scenario = with_incidents(scenario)
        return cls(
            scenario.site,
            scenario.people,
            scenario.seed,
            traffic=scenario.traffic,
            replays=scenario.replays,
            nuisances=scenario.nuisances,
            objects=scenario.objects,
            origin=scenario.nodes[0].at,
            duration_s=scenario.duration,
            calendar=Calendar(scenario.start_moment, scenario.location),
            depth_only=scenario.fast,
        )

    def add_person(self, person: Person) -> float:
        """While a run is under way. They count as one more of `people`. Returns when they will have left."""
        members = self._cast.add_people([person])
        self.incidents, self.end_s = tuple(self._cast.incidents), self._cast.end_s
        return max(member.end_s for member in members)

    def track(self, figure: int) -> Track:
        return self._cast.track(self._cast[figure])

    def tracks(self, from_s: float, to_s: float) -> dict[int, Track]:
        """The motion of everyone who is present at some time between these, by figure id."""
        return self._cast.tracks(from_s, to_s - from_s)

    def positions(self, time_s: float) -> dict[int, Point3]:
        """The feet of every figure present, by figure id."""
        return {figure: stance[:3] for figure, stance in self._cast.stances(time_s).items()}

    def part(self, figure: int) -> str:
        """Where a figure comes from in the scenario, and what it does: `traffic[0], walking`."""
        return self._cast[figure].part

    def warm_bodies(self, time_s: float) -> list[tuple[Literal["person", "dog", "car"], Stance]]:
        """All that a motion sensor could feel."""
        visitors = self._nuisances.at(time_s).visitors
        return [
            *(("person", stance) for stance in self._cast.stances(time_s).values()),
            *(("car" if isinstance(shape, Car) else "dog", stance) for shape, stance in visitors),
        ]

    def next_person_s(self, time_s: float) -> float:
        """The first moment from this one on with someone about, or infinity."""
        return self._cast.next_s(time_s)

    def next_body_s(self, time_s: float) -> float:
        """The same for any warm body."""
        return min(self._cast.next_s(time_s), self._nuisances.next_visit_s(time_s))

    def viewpoint(self, mount: Point3, infrared_m: float = 0.0) -> Viewpoint:
        """Bakes the site as seen from a mount, unless the cache holds it. `infrared_m` is the camera's range."""
        if self._site.panorama:
            photograph = open_photograph(self._site.panorama)  # It keeps the light that it was taken in.
            return Viewpoint(mount, photograph, self._cast, Lighting(None), self._nuisances, (), self.props)
        require_outdoors(self._site, mount)
        panorama = baked(self._site, mount, depth_only=self._depth_only)
        lighting = Lighting(self._calendar, self._site.lamps, infrared_m)
        return Viewpoint(mount, lambda _: panorama, self._cast, lighting, self._nuisances, self._site.trees, self.props)
