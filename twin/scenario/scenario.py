"""A whole scenario. The same schema serves TOML and Python."""

import re
from collections import Counter
from datetime import date, datetime, time
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from actors.schedule import Location
from actors.settings import Name, Seconds, Settings, quoted
from actors.zone import Zone
from twin.scenario import limits
from twin.scenario.channel import Channel
from twin.scenario.faults import Fault
from twin.scenario.gateway import Gateway
from twin.scenario.incidents import Incidents
from twin.scenario.node import Node
from twin.scenario.nuisances import Nuisance
from twin.scenario.objects import Thing
from twin.scenario.people import Person
from twin.scenario.site import Site
from twin.scenario.traffic import Replay, Traffic
from twin.scenario.weather import Weather

FORMAT = 1
YEARS = (1970, 2200)  # A packet counts time from 1970, and pandas, which gives the sun's path, stops in 2262.
_EQUINOX = date(2025, 3, 20)  # a day of average length everywhere


class Scenario(Settings):
    """With no `duration`, a run ends half a minute after the last of `people` and `replays` has left.

    With `traffic` or `nuisances`, it lasts ten minutes at least.
    """

    format: int = Field(FORMAT, ge=1, le=FORMAT)
    name: Name = "scenario"
    seed: int = Field(0, ge=0, lt=2**128)  # as many bits as NumPy's own seeds have
    duration: Annotated[Seconds, Field(gt=0)] | None = None
    start_time: datetime = datetime.combine(_EQUINOX, time(12))
    pacing: Literal["simulated", "stepped", "wall"] = "simulated"
    fast: bool = False
    location: Location = Location()
    weather: Weather = Weather()
    site: Site = Site()
    zones: Annotated[tuple[Zone, ...], Field(max_length=250)] = ()
    nodes: Annotated[tuple[Node, ...], Field(min_length=1, max_length=1000)] = (Node(),)
    gateway: Gateway = Gateway()
    channel: Channel = Channel()
    people: Annotated[tuple[Person, ...], Field(max_length=limits.MOST_PEOPLE)] = ()
    incidents: Annotated[tuple[Incidents, ...], Field(max_length=100)] = ()
    objects: Annotated[tuple[Thing, ...], Field(max_length=1000)] = ()
    traffic: Annotated[tuple[Traffic, ...], Field(max_length=100)] = ()
    nuisances: Annotated[tuple[Nuisance, ...], Field(max_length=10_000)] = ()
    replays: Annotated[tuple[Replay, ...], Field(max_length=100)] = ()
    faults: Annotated[tuple[Fault, ...], Field(max_length=10_000)] = ()

    @property
    def start_moment(self) -> datetime:
        """`start_time` in the site's time zone. With no `location`, a time that has an offset keeps it."""
        if self.start_time.tzinfo and not self.location.model_fields_set:
            return self.start_time
        zone = self.location.zone
        return self.start_time.astimezone(zone) if self.start_time.tzinfo else self.start_time.replace(tzinfo=zone)

    @field_validator("start_time", mode="before")
    @classmethod
    def _time_of_day(cls, value: Any) -> Any:
        try:
            if isinstance(value, str):
                text = re.sub(r"(^|[ T])(?=\d:)", r"\g<1>0", value.strip())  # 2:00 is 02:00
                value = time.fromisoformat(text) if text[2:3] == ":" else datetime.fromisoformat(text)
            if isinstance(value, time):
                return datetime.combine(_EQUINOX, value)
            if isinstance(value, date):
                return value if isinstance(value, datetime) else datetime.combine(value, time(12))
        except ValueError:
            pass
        raise ValueError(f'{quoted(value)} is no time: write one such as "02:00" or "2025-11-03 02:00"')

    @field_validator("start_time")
    @classmethod
    def _within_the_calendar(cls, moment: datetime) -> datetime:
        if not YEARS[0] <= moment.year <= YEARS[1]:
            raise ValueError(f"the year is {moment.year}: give one from {YEARS[0]} to {YEARS[1]}")
        return moment

    @field_validator("nodes")
    @classmethod
    def _number_the_unnamed(cls, nodes: tuple[Node, ...]) -> tuple[Node, ...]:
        return tuple(
            node if "name" in node.model_fields_set or len(nodes) == 1 else node.model_copy(update={"name": f"node{n}"})
            for n, node in enumerate(nodes, 1)
        )

    @field_validator("nodes")
    @classmethod
    def _fixed_for_pixel_zones(cls, nodes: tuple[Node, ...], info: ValidationInfo) -> tuple[Node, ...]:
        in_pixels = any(zone.units == "px" for zone in info.data.get("zones", ()))
        return tuple(node.or_fixed() for node in nodes) if in_pixels else nodes

    @model_validator(mode="after")
    def _within_the_limits(self) -> Self:
        """With no `duration` only the world knows how long the run is, and it asks again."""
        least_s = self.duration or max((person.start for person in self.people), default=0)
        limits.require_bearable_script(self.people)
        limits.require_bearable_traffic(self.traffic, least_s)
        limits.require_bearable_nuisances(self.nuisances, least_s)
        limits.require_bearable_incidents(self.incidents, self.duration or 0)
        return self

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for key, names in (("nodes", [n.name for n in self.nodes]), ("zones", [z.name for z in self.zones])):
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f'two `{key}` are named "{repeated[0]}": rename one')
        if len(regions := sorted({node.radio.region for node in self.nodes})) > 1:
            raise ValueError(f"the nodes use {' and '.join(regions)}, and one gateway serves one `radio.region`")
        if not self.site.trees and any(nuisance.kind == "wind" for nuisance in self.nuisances):
            raise ValueError("wind moves only trees, and the site has none: add `site.trees`, or remove the wind")
        self.gateway.require_serving(radios := {node.name: node.radio for node in self.nodes})
        for index, incidents in enumerate(self.incidents):
            incidents.require_places_in(self.site, self.zones, f"incidents[{index}]")
        for fault in self.faults:
            fault.require_node_among(radios)
        for zone in self.zones:
            if zone.units == "px" and (len(self.nodes) > 1 or self.nodes[0].patrol.kind != "fixed"):
                raise ValueError(f'zone "{zone.name}" is in pixels, which needs one fixed node: draw it in metres')
        return self
