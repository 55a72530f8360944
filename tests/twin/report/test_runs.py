"""The report of a run."""

import base64
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import twin
from actors.messages import Delivered
from twin.field.fitting import with_devices
from twin.output.jpeg import from_jpeg
from twin.report.run import read_run
from twin.scenario.loading import changed
from twin.scoring.causes import MissCause
from twin.scoring.wording import ADVICE

FINDER = """
import pathlib
import numpy as np
pathlib.Path(__file__ + '.ran').touch()
class Finder:
    def __init__(self, api_key):
        pass
    def detect(self, image):
        return np.array([[73, 42, 80, 62, 0.97]], np.float32)
"""


def edit(path, change):
    change(tree := json.loads(path.read_text()))
    path.write_text(json.dumps(tree))


def figure_pixels(jpeg):
    """All that is not the grey of the panorama."""
    ys, xs = np.nonzero(np.abs(from_jpeg(jpeg).astype(int) - 130).max(axis=2) > 50)
    return xs, ys


def test_the_verdict_comes_first_and_each_part_follows(run_page):
    parts = (
        "2 of 4 incidents were caught, with 1 false alert.",
        "The site",
        "What happened when",
        "What the cameras saw",
        "No camera was looking there. What to change: Change the patrol",
        "What set off the false alerts",
        "Where the time to alert went",
        "Chip temperature",
        "Airtime used so far",
        "Signal lost on the way to the gateway estimated",
    )
    places = [run_page.text.index(part) for part in parts]
    assert places == sorted(places)


def test_every_cause_of_a_miss_has_advice():
    assert set(ADVICE) == set(MissCause.__args__)


def test_each_picture_is_the_frame_of_its_moment_with_its_boxes_on_the_figures(saved, run_page):
    stills, events = read_run(saved.folder).stills, saved.result.events
    assert {still.event for still in stills} == {0, 1, 2, 3, None}
    assert all(f"data:image/jpeg;base64,{still.jpeg}" in run_page.photos for still in stills)
    [ran] = (s for s in stills if s.event is not None and events[s.event].kind == "running" and s.raised)
    [box] = (track.box for track in ran.tracks if track.alerted)
    xs, ys = figure_pixels(ran.jpeg)
    near = ys > 190  # the runner is the nearer of the two
    assert box[0] < xs[near].mean() < box[2] and abs(ys[near].max() - box[3]) < 10
    # 10 m north of a 60° lens that is 5 m up and looks 18° down, a metre is 51 px.
    assert xs[near].mean() == pytest.approx(320 + 51 * (-6 + 3.5 * ran.time_s), abs=25)


def test_names_stay_text_in_the_page_and_in_its_map(run_page, names):
    assert all(name in run_page.text for name in (names.scenario, names.node, names.zone, names.person))
    assert "script" not in {tag for tag, _ in run_page.tags} and all(s.startswith("data:") for s in run_page.images)
    drawn = ElementTree.fromstring(base64.b64decode(run_page.images[0].partition(",")[2]))
    assert {names.node, names.zone} <= set(drawn.itertext())


def test_a_fast_run_is_pictured_afterwards_unless_its_scene_has_changed(site, page_of, tmp_path):
    twin.run(changed(site, {"fast": True, "site": {}}), out=tmp_path)
    grey = {"panorama": str(site.site.panorama)}  # It spares a bake.
    edit(tmp_path / "exhibits.json", lambda tree: tree["header"]["scenario"].update(site=grey))
    assert not any(still.jpeg for still in read_run(tmp_path).stills)
    page = page_of(tmp_path)
    assert "rendered afterwards" in page.text and len(figure_pixels(page.photos[0].partition(",")[2])[0]) > 200
    edit(tmp_path / "exhibits.json", lambda tree: tree["header"]["scenario"]["people"][0].update(start=1))
    assert "would draw another scene" in (page := page_of(tmp_path)).text and not page.photos


def test_a_moved_folder_needs_none_of_its_scenario_s_files(copied, run_page, page_of):
    edit(copied / "exhibits.json", lambda tree: tree["header"]["scenario"]["site"].update(panorama="/gone/grey.png"))
    (copied / "recording.mcap").unlink()
    assert page_of(copied).photos == run_page.photos


def test_an_older_folder_gets_its_map_from_the_recording(copied, page_of):
    for name in ("exhibits.json", "series.json"):
        (copied / name).unlink()
    page = page_of(copied)
    assert "Camera node" in page.text and "no simulated pictures" in page.text and len(page.images) == 1


def test_thousands_of_incidents_and_many_nodes_make_a_page_of_bounded_size(copied, page_of, names):
    def multiply(tree):
        tree["events"] = [event | {"start_s": n * 50.0, "at": [n % 70, n // 70]} for n, event in enumerate(events)]
        tree |= {"simulated_s": 7 * 86400, "alerts": tree["alerts"] * 1000}
        tree["nodes"] = [tree["nodes"][0] | {"name": f"n{n}"} for n in range(60)]

    events = json.loads((copied / "summary.json").read_text())["events"] * 1000
    edit(copied / "summary.json", multiply)
    edit(copied / "series.json", lambda t: t.update(nodes={f"n{n}": t["nodes"][names.node] for n in range(60)}))
    page = page_of(copied)
    assert "2,000 of 4,000 incidents" in page.text and "And 4,500 more" in page.text and "21 Mar" in page.text
    assert len(page.html) < 1_500_000


def test_a_run_that_analysed_no_frame_says_so(copied, page_of):
    edit(copied / "summary.json", lambda tree: tree.update(frames=0, events=[], alerts=[]))
    page = page_of(copied, pictures=False)
    assert "Not one frame was analysed" in page.text and 'class="verdict mixed"' in page.html


def test_a_run_with_nothing_to_catch_does_not_claim_success(copied, page_of):
    edit(copied / "summary.json", lambda tree: tree.update(events=[], alerts=[]))
    (copied / "series.json").unlink()
    page = page_of(copied, pictures=False)
    assert "does not show that one would be caught" in page.text and "verdict good" not in page.html


@pytest.mark.parametrize("recorded", [False, True])
def test_a_real_camera_is_not_scored_and_shows_only_what_was_recorded(site, page_of, tmp_path, recorded):
    def until_delivered(now_s, node, message):
        if isinstance(message, Delivered):
            raise KeyboardInterrupt

    (tmp_path / "finder.py").write_text(FINDER)
    node = {
        "camera": {"width": 160, "height": 90},
        "detector": {"kind": f"{tmp_path}/finder.py:Finder", "options": {"api_key": "hunter2"}},
        "appearance": {"model": "none"},
    }
    zone = {"name": "Yard", "polygon": [[-30, 1], [30, 1], [30, 60], [-30, 60]]}
    gateway = {"devices": {"mqtt": "mqtt://me:hunter2@127.0.0.1"}}
    live = twin.Scenario(duration=60, zones=[zone], nodes=[node], gateway=gateway)
    live = with_devices(live, None, {"camera": f"{site.site.panorama.parent.as_uri()}?loop"})
    twin.run_live(live, observers=[until_delivered], out=(out := tmp_path / "out"), pictures=recorded)
    (tmp_path / "finder.py.ran").unlink()
    page = page_of(out)
    assert "The node raised 1 alert" in page.text and "false" not in page.text.lower()
    assert bool(page.photos) == recorded == ("may show real people" in page.text)
    assert not (tmp_path / "finder.py.ran").exists()
    assert "hunter2" not in page.html + (out / "exhibits.json").read_text() and str(tmp_path) not in page.html


@pytest.mark.parametrize(
    ("name", "damage", "said"),
    [
        ("summary.json", lambda text: text[:200], "is damaged"),
        ("summary.json", lambda text: "[]", "is damaged"),
        ("summary.json", lambda text: text.replace('"format": 1', '"format": 2'), "has format 2"),
        ("summary.json", lambda text: re.sub(r'"simulated_s": [\d.]+', '"simulated_s": NaN', text), "is damaged"),
        ("summary.json", lambda text: text.replace('"alerted": false', '"alerted": true'), "is damaged"),
        ("series.json", lambda text: text.replace('"time_s": [', '"time_s": [0, '), "is damaged"),
        ("exhibits.json", lambda text: text.replace('"run":"', '"run":"0'), "of another run"),
        ("exhibits.json", lambda text: text.replace('"width":640', '"width":0'), "is damaged"),
    ],
)
def test_a_damaged_file_is_named_in_one_line_and_nothing_is_written(copied, name, damage, said):
    (copied / name).write_text(damage((copied / name).read_text()))
    with pytest.raises(twin.InputError, match=f"^[^\n]*{name}[^\n]*{said}[^\n]*$"):
        twin.write_report(copied)
    assert not [*copied.glob("*.html"), *copied.glob(".*")]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ([], "holds no results"),
        (["summary.json", "scores.csv"], "from `watch`"),
        (["runs/a-0.json"], "did not finish"),
        ([".partial-x/recording.mcap"], "was killed"),
    ],
)
def test_a_folder_with_nothing_to_report_says_what_it_is(tmp_path, files, said):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("{}")
    with pytest.raises(twin.InputError, match=said):
        twin.write_report(tmp_path)


def test_an_earlier_page_and_the_run_s_own_files_are_never_replaced_unasked(copied):
    (copied / "report.html").write_text("mine")
    with pytest.raises(twin.InputError, match="--overwrite"):
        twin.write_report(copied)
    with pytest.raises(twin.InputError, match=r"end it with \.html"):
        twin.write_report(copied, copied / "series.json", overwrite=True)
    assert (copied / "report.html").read_text() == "mine"
