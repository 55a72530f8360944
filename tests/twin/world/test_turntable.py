import tracemalloc

import numpy as np
import pytest
import trimesh

from twin.world.things.turntable import modelled


@pytest.fixture
def crate(tmp_path, monkeypatch):
    monkeypatch.setenv("PTZ_TWIN_CACHE", str(tmp_path / "cache"))
    trimesh.creation.box((2, 1, 1)).export(tmp_path / "crate.obj")
    return tmp_path / "crate.obj"


def test_a_later_run_shows_the_same_object_without_loading_its_mesh(crate, monkeypatch):
    first = modelled(crate).sprite(30, -15)
    monkeypatch.delattr("twin.world.things.solid.Solid")
    again = modelled(crate)
    assert again.size_m == 2
    assert again.sprite(31, -14).edges == first.edges
    assert np.array_equal(again.sprite(31, -14).layers(90), first.layers(90))


def test_an_edited_mesh_is_drawn_anew(crate):
    assert modelled(crate).sprite(0, 0).edges == pytest.approx((-0.5, 0.5, 0.5, 0), abs=0.01)
    trimesh.creation.box((1, 1, 4)).export(crate)
    assert modelled(crate).sprite(0, 0).edges == pytest.approx((-0.125, 1, 0.125, 0), abs=0.01)


def test_an_object_is_drawn_where_the_cache_cannot_be_written(crate, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    colour, _ = modelled(crate).sprite(0, 0).layers(40)
    assert colour[2:-2, 2:-2, 3] == pytest.approx(1)


def test_many_objects_from_many_sides_share_one_bound_on_memory(crate):
    crates = [modelled(crate) for _ in range(50)]
    tracemalloc.start()
    try:
        shown = sum(np.array(each.sprite(turn, -30).layers(100)).nbytes for each in crates for turn in range(0, 90, 15))
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 25e6 < shown / 2
