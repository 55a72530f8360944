import numpy as np
import psutil
import pytest

from twin.scenario.site import Site
from twin.world import cache
from twin.world.panorama import Depth, Panorama

MOUNT = (0, 0, 5)


@pytest.fixture
def bakes(monkeypatch, tmp_path):
    """The mounts that were baked, by a stand-in that takes no time."""
    mounts = []

    def bake(site, mount):
        mounts.append(mount)
        return Panorama(np.full((64, 128, 4), 7, np.uint8), Depth.open_ground())

    monkeypatch.setenv("PTZ_TWIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("twin.world.baking.bake.bake", bake)
    return mounts


def test_each_site_and_mount_is_baked_once(bakes):
    for site, mount in [
        (Site(), MOUNT),
        (Site(), (0.0, 0.0, 5.0)),
        (Site(), (0, 0, 6)),
        (Site(ground="gravel"), MOUNT),
    ]:
        assert (cache.baked(site, mount).colour == 7).all()
    assert len(bakes) == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data.replace(b")", b" ", 1),
        lambda data: data[:9000],
        lambda data: data[:9000] + b"x" + data[9001:],
    ],
)
def test_a_damaged_file_is_rebuilt(bakes, tmp_path, damage):
    cache.baked(Site(), MOUNT)
    (path,) = tmp_path.rglob("*.npy")
    path.write_bytes(damage(path.read_bytes()))
    for _ in range(2):
        assert (cache.baked(Site(), MOUNT).colour == 7).all()
    assert len(bakes) == 2


def test_a_folder_that_cannot_be_made_only_costs_time(bakes, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert (cache.baked(Site(), MOUNT).colour == 7).all()


def test_the_cache_stays_within_its_size(bakes, tmp_path, monkeypatch):
    monkeypatch.setattr(cache.BAKES, "most_bytes", 110_000)
    for height_m in range(1, 9):
        cache.baked(Site(), (0, 0, height_m))
    assert len(list((tmp_path / "cache" / "bakes").iterdir())) == 3


@pytest.mark.parametrize("edited", ["yard.obj", "yard.mtl", "brick wall.png"])
def test_editing_a_model_or_a_file_that_it_names_bakes_again(bakes, tmp_path, edited):
    files = {"yard.obj": "mtllib yard.mtl\r\n", "yard.mtl": "map_Kd brick wall.png\n", "brick wall.png": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    site = Site(model=tmp_path / "yard.obj")
    cache.baked(site, MOUNT)
    cache.baked(site, MOUNT)
    (tmp_path / edited).write_text(files[edited] + "# edited")
    cache.baked(site, MOUNT)
    assert len(bakes) == 2


def test_a_bake_of_depth_alone_is_kept_apart_from_the_one_in_colour(bakes, monkeypatch):
    site = Site(fences=[{"path": [(-5, 10), (5, 10)], "solid": True, "height_m": 5}])
    cache.baked(site, MOUNT, depth_only=True)
    monkeypatch.delattr("twin.world.baking.depth.Rasteriser")
    depth_alone = cache.baked(site, MOUNT, depth_only=True)
    assert depth_alone.shows(np.array([(0, 9, -2), (0, 11, -2)])).tolist() == [True, False]
    assert (cache.baked(site, MOUNT).colour == 7).all()


def test_the_depths_of_many_nodes_hold_no_files_open(bakes):
    before = psutil.Process().open_files()
    for _ in range(2):
        kept = [cache.baked(Site(), (east_m, 0, 5), depth_only=True) for east_m in range(20)]
    assert len(kept) == 20
    assert len(psutil.Process().open_files()) <= len(before)
