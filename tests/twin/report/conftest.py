import shutil
from html.parser import HTMLParser
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import twin
from twin.output.folder import to_json
from twin.sweeps.figures import Figures, Run, Tally
from twin.sweeps.results import Design, Sweep, as_json

NAMES = SimpleNamespace(
    scenario="<script>alert(1)</script>",
    node="[bold]$x$ $\\frac$ 門",
    zone="=1+1 \"a\" 'b' &amp;",
    person='"><img src=x>{{ 7*7 }}',
    design="</td><i id=x>\x1b[31m",
)


class Page(HTMLParser):
    """`text` is what a reader sees, `tags` is every element, and `images` are the sources."""

    def __init__(self, path):
        super().__init__()
        self.path, self.html, self.tags, self._words = path, path.read_text("utf-8"), [], []
        self.feed(self.html)
        self.text = " ".join("".join(self._words).split())
        self.images = [keys["src"] for tag, keys in self.tags if tag == "img"]
        self.photos = [source for source in self.images if source.startswith("data:image/jpeg")]

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self._words.append(" " * (tag not in ("b", "code", "a")))

    def handle_data(self, data):
        self._words.append(data * (self.lasttag != "style"))


@pytest.fixture(scope="session")
def names():
    return NAMES


@pytest.fixture(scope="session")
def page_of():
    return lambda folder, **options: Page(twin.write_report(folder, overwrite=True, **options))


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """On plain grey: one runs through a zone, one dawdles and is taken to loiter, one runs behind the camera."""
    grey = tmp_path_factory.mktemp("site") / "grey.png"
    cv2.imwrite(str(grey), np.full((64, 128, 3), 130, np.uint8))
    node = {"patrol": {"kind": "fixed"}, "detector": {"max_fps": 4}, "behaviours": {"loitering_after": 2}}
    return twin.Scenario(
        name=NAMES.scenario,
        duration=5,
        site={"panorama": grey},
        zones=[{"name": NAMES.zone, "polygon": [(-4, 8), (4, 8), (4, 12), (-4, 12)]}],
        nodes=[{"name": NAMES.node, **node}],
        people=[
            {"does": "running", "path": [(-6, 10), (7, 10)], "speed_m_s": 3.5},
            {"path": [(6, 17), (5, 17)], "speed_m_s": 0.2, "counts_as": NAMES.person},
            {"does": "running", "path": [(-6, -14), (6, -14)], "speed_m_s": 4},
        ],
    )


@pytest.fixture(scope="session")
def saved(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return SimpleNamespace(folder=folder, result=twin.run(site, out=folder))


@pytest.fixture(scope="session")
def run_page(saved, page_of, tmp_path_factory):
    return page_of(saved.folder, out=tmp_path_factory.mktemp("page"))


@pytest.fixture
def copied(saved, tmp_path):
    return shutil.copytree(saved.folder, tmp_path / "moved é")


@pytest.fixture(scope="session")
def sweep_folder(saved, tmp_path_factory):
    """Of 40 incidents, the designs catch 20 and 36. The third's runs all fail."""
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "runs").mkdir()
    (folder / "runs/a-0.json").write_text(to_json(saved.result.summary()))
    designs = []
    for name, caught in (("pi3", 5), (NAMES.design, 9)):
        tallies = [Tally(1, (3.0,) * caught, ("too_dark",) * (10 - caught), 1, 2.0, 100 + caught, None)] * 4
        runs = [Run(seed, f"runs/a-{seed}.json", "digest") for seed in range(4)]
        designs.append(Design({"board": name}, False, Figures.of(tallies, None), runs, outdone=caught == 5))
    failed = [Run(seed, error="no route to rtsp://admin:hunter2@cam/1") for seed in range(4)]
    designs.append(Design({"board": "pi5"}, False, None, failed))
    sweep = Sweep(NAMES.scenario, ["board"], [0, 1, 2, 3], None, designs, [])
    (folder / "sweep.json").write_text(as_json(sweep.summary()))
    return folder


@pytest.fixture(scope="session")
def sweep_page(sweep_folder, page_of):
    return page_of(sweep_folder)
