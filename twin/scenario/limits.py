"""Limits on what several keys of a scenario come to together."""

from collections.abc import Sequence

import numpy as np

from actors.errors import InputError
from twin.mesh_files import require_few_triangles
from twin.scenario.incidents import MOST_INCIDENTS, Incidents
from twin.scenario.node import Node
from twin.scenario.nuisances import Nuisance
from twin.scenario.people import SMALLEST_CROWD, Person
from twin.scenario.site import Site, length_m
from twin.scenario.traffic import Traffic
from twin.trajectories import MOST_AT_ONCE, busiest

MOST_PEOPLE = 100_000  # scripted. Each takes about 2 kB.
MOST_PASSERS_BY = 1_000_000  # over a hundred an hour for a year
MOST_SPELLS = 50_000
MOST_RENDERED = 100

_WALK_M_S, _STAY_S = 1.3, 40.0  # assumed, for keys that the seed fills in


def require_bearable_script(people: Sequence[Person]) -> None:
    counts = [
        person.count or (SMALLEST_CROWD if person.does in ("gathering", "dispersion") else 1) for person in people
    ]
    if sum(counts) > MOST_PEOPLE:
        raise InputError(f"`people` come to {sum(counts):,}, and the limit is {MOST_PEOPLE:,}: split the run")
    if sum(counts) > MOST_AT_ONCE:
        starts_s = np.repeat([person.start for person in people], counts)
        count, time_s = busiest(starts_s, starts_s + np.repeat([_stay_s(person) for person in people], counts))
        if count > MOST_AT_ONCE:
            raise InputError(
                f"`people` puts {count:,} on the site at {time_s:g} s, and the limit is {MOST_AT_ONCE:,} at once: "
                "give them different values of `start`"
            )


def _stay_s(person: Person) -> float:
    if person.path is None:
        return person.duration or _STAY_S
    return length_m(person.path) / (person.speed_m_s or _WALK_M_S) + (person.duration or 0)


def require_bearable_traffic(flows: Sequence[Traffic], duration_s: float) -> None:
    if sum(traffic.per_hour for traffic in flows) * duration_s / 3600 > MOST_PASSERS_BY:
        raise InputError(f"traffic brings over {MOST_PASSERS_BY:,} people: lower `per_hour`, or `duration`")
    stays_s = [sum(map(length_m, traffic.routes)) / len(traffic.routes) / _WALK_M_S for traffic in flows]
    present = sum(flow.per_hour * min(stay_s, duration_s) / 3600 for flow, stay_s in zip(flows, stays_s, strict=True))
    if present > MOST_AT_ONCE:
        raise InputError(
            f"traffic keeps over {MOST_AT_ONCE:,} people on the site: lower `per_hour`, or shorten `routes`"
        )


def require_bearable_nuisances(nuisances: Sequence[Nuisance], duration_s: float) -> None:
    if sum(duration_s / nuisance.every for nuisance in nuisances if nuisance.every) > MOST_SPELLS:
        raise InputError(f"nuisances come back over {MOST_SPELLS:,} times: raise `every`, or lower `duration`")


def require_bearable_incidents(tables: Sequence[Incidents], duration_s: float) -> None:
    if sum(table.count or (table.per_hour or 0) * duration_s / 3600 for table in tables) > MOST_INCIDENTS:
        raise InputError(f"`incidents` are over {MOST_INCIDENTS:,} in a run: lower `count`, `per_hour` or `duration`")


def require_renderable(site: Site, nodes: Sequence[Node], *, fast: bool) -> None:
    """Unless a run is fast, each camera holds a panorama of its own."""
    if site.model:
        require_few_triangles(site.model, "site.model")
    if not fast and len(nodes) > MOST_RENDERED:
        raise InputError(
            f"{len(nodes):,} nodes are too many to render, and the limit is {MOST_RENDERED}: set fast = true"
        )
