"""The simulated world: a site, the people on it, and what a camera sees of both."""

from twin.world.people.choreography import Incident
from twin.world.viewpoint import TrueBox, Viewpoint
from twin.world.world import World

__all__ = ["Incident", "TrueBox", "Viewpoint", "World"]
