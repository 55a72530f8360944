"""Brings someone into a world while its run is under way."""

from twin.scenario.people import Person
from twin.scoring.agenda import Agenda
from twin.scoring.truth import EARLY_S
from twin.world import World

NOTICE_S = 1.1 * EARLY_S  # the referee has already numbered the events that begin sooner


def admit(person: Person, now_s: float, world: World, agenda: Agenda) -> tuple[Person, float]:
    """The person as they will act, and when they will have left. One whose `start` has passed comes in a second."""
    person = person.model_copy(update={"start": max(person.start, now_s + NOTICE_S)})
    left_s = world.add_person(person)
    agenda.reconsider(person.start)
    return person, left_s
