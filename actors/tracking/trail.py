"""One track's life: whether it is a person yet, and when to look at them again."""

import math
from dataclasses import dataclass, field

from actors.arrays import Descriptors
from actors.tracking.boxes import CONFIDENT_SCORE
from actors.tracking.gallery import Gallery
from actors.tracking.kalman import BoxFilter

# All assumed.
LOST_S = 4.0
"""How long a filter's prediction is worth keeping without a box."""
FLEETING_LOST_S = 1.0
SETTLING_BOXES = 5
"""After this many, a trail is something that stays, person or not. Its score is averaged over about as many."""
PROVING_HEIGHTS = 0.75
"""Posts and bushes can score as well as a distant person, but they do not walk this far."""
FIXTURE_S = 3.0
"""What has not proved to be a person after this long is taken for a fixture."""
FIXTURE_SCORE_SWING = 0.15
"""A box that outscores a fixture's average by more is someone in front of it."""
GALLERY_SIZE = 10
FIRST_REFRESH_S = 0.5
LONGEST_REFRESH_S = 4.0


@dataclass(slots=True)
class Trail:
    """A chain of boxes. `identity` is 0 until it proves to be a person; meanwhile it keeps clutter from the others."""

    filter: BoxFilter
    born_s: float
    seen_s: float
    identity: int = 0
    gallery: Gallery = field(default_factory=lambda: Gallery(GALLERY_SIZE))
    refresh_s: float = -math.inf
    boxes: int = 0
    mean_score: float = 0.0
    walked_heights: complex = 0j

    def is_lost(self, now_s: float) -> bool:
        return now_s - self.seen_s >= (LOST_S if self.identity or self.boxes >= SETTLING_BOXES else FLEETING_LOST_S)

    def is_fixture(self) -> bool:
        return not self.identity and self.seen_s - self.born_s >= FIXTURE_S

    def proves_a_person(self, now_s: float, score: float, sure_score: float) -> bool:
        """Count one more box. A person scores highly on average, or fairly well while going somewhere."""
        self.boxes += 1
        self.mean_score += (score - self.mean_score) / min(self.boxes, SETTLING_BOXES)
        x, y, _, height = self.filter
        self.walked_heights += complex(x.rate, y.rate) * (now_s - self.seen_s) / max(height.mean, 1.0)
        walks = abs(self.walked_heights) >= PROVING_HEIGHTS
        return self.mean_score >= (min(CONFIDENT_SCORE, sure_score) if walks else sure_score)

    def keep_look(self, now_s: float, descriptor: Descriptors) -> None:
        """The fuller the gallery, the longer until it needs another."""
        self.refresh_s = now_s + min(FIRST_REFRESH_S * 2 ** len(self.gallery), LONGEST_REFRESH_S)
        self.gallery.add(descriptor)
