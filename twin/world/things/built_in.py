"""The built-in object of each kind."""

from twin.world.things import animals, goods

MAKERS = {
    "cat": animals.cat,
    "dog": animals.dog,
    "laptop": goods.laptop,
    "hat": goods.hat,
    "bird": animals.bird,
    "banana": goods.banana,
    "soccer_ball": goods.soccer_ball,
    "sunglasses": goods.sunglasses,
    "wall_clock": goods.wall_clock,
    "backpack": goods.backpack,
}
