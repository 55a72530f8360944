"""Brings someone into a world while its run is under way."""

from twin.scenario.people import Person
from twin.scenario.scenario import Scenario
from twin.scoring.referee import Referee
from twin.scoring.truth import EARLY_S, truths
from twin.world import World

NOTICE_S = 1.1 * EARLY_S  # the referee has already numbered the events that begin sooner


def admit(person: Person, now_s: float, scenario: Scenario, world: World, referee: Referee) -> Person:
    """The person as they will act: one whose `start` has passed comes at the shortest notice."""
    person = person.model_copy(update={"start": max(person.start, now_s + NOTICE_S)})
    world.add_person(person)
    referee.expect(truths(scenario, world, world.duration_s))
    return person
