import numpy as np

from twin.mapping.places import Target
from twin.mapping.results import Cover, Layers
from twin.mapping.verdicts import verdict_on


def test_a_verdict_points_at_the_middle_of_the_longest_of_several_blind_stretches():
    seen = "..###.#.......#....####..##"
    cover = np.array([Cover.CLEAR if mark == "#" else Cover.HIDDEN for mark in seen], np.uint8)
    feet = np.array([(x_m, 4.0, 0) for x_m in range(len(seen))])
    ones = np.ones(len(seen), np.float32)
    assert verdict_on(Target("fence 0", "fence", feet), "day", Layers(cover, ones, ones)).blind_at == (10, 4)
