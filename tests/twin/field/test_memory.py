import gc
import queue
import weakref

import pytest

from twin.field.memory import free_all, keep_tidy
from twin.runtime.clock import Clock, WallClock
from twin.runtime.host import HostBoard


class Knot:
    def __init__(self):
        self.itself = self


@pytest.fixture(autouse=True)
def no_collection_by_chance():
    gc.disable()
    yield
    gc.unfreeze()
    gc.enable()


def test_a_service_frees_its_garbage_every_minute_but_searches_nothing_from_its_start():
    keep_tidy(clock := Clock())
    early = weakref.ref(Knot())
    clock.run(61)
    for minute in (2, 3):
        late = weakref.ref(Knot())
        clock.run(60 * minute - 1)
        assert late()
        clock.run(60 * minute + 1)
        assert not late()
    assert early()
    free_all()
    assert not early()


def test_a_jobs_answer_is_freed_with_no_collection():
    class Answer:
        result = None

    clock, answers, given = WallClock(), queue.SimpleQueue(), Answer()
    answer, board = weakref.ref(given), HostBoard(clock)
    board.run(answers.get, lambda _: clock.stop())
    answers.put(given)  # only now, so that the job is still in hand when `run` returns
    del given
    clock.run(60)
    board.close()
    assert not answer()
