"""`init` and `run`, as a user types them."""

import json

import cv2
import pytest

SHORT = """
duration = "9s"
[[nodes]]
name = "[bold]gate"
patrol.kind = "fixed"
[[zones]]
name = "[red]Store"
polygon = [[0, 9], [5, 9], [5, 15], [0, 15]]
[[people]]
does = "running"
start = "1s"
path = [[-8, 12], [8, 12]]
"""


def test_run_prints_one_json_object_and_saves_it_beside_a_video_in_real_time(command, tmp_path):
    (tmp_path / "short.toml").write_text(SHORT)
    summary = json.loads(command("run", "short.toml", "--json", "--out", "o", "--video", "--seed", 3).stdout)
    assert summary == json.loads((tmp_path / "o/summary.json").read_text())
    assert summary.keys() >= {"simulated_s", "wall_s", "frames", "false_alerts", "airtime_s", "energy_wh", "digest"}
    assert [(e["kind"], e["alerted"]) for e in summary["events"]] == [("running", True), ("zone_entry", True)]
    video = cv2.VideoCapture(str(tmp_path / "o/video.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS) == pytest.approx(9, abs=0.5)
    blue, green, red = video.read()[1].astype(int).transpose(2, 0, 1)
    assert ((red > 200) & (green > 150) & (blue < 110)).sum() > 200, "the zone is drawn in amber"
    saved = {path.name for path in (tmp_path / "o").iterdir()}
    assert saved == {"alerts.jsonl", "exhibits.json", "recording.mcap", "series.json", "summary.json", "video.mp4"}


def test_the_summary_gives_the_verdict_and_leaves_names_as_they_are(command, tmp_path):
    (tmp_path / "short.toml").write_text(SHORT)
    printed = command("run", "short.toml").stdout
    assert all(text in printed for text in ("caught 2 of 2, no false alerts", "[bold]gate", "[red]Store"))


def test_the_file_that_init_writes_catches_its_own_intruders(command):
    assert command("init").returncode == 0
    summary = json.loads(command("run", "site.toml", "--json").stdout)
    assert {e["kind"] for e in summary["events"] if e["alerted"]} == {"fence_jump", "zone_entry", "loitering"}
    assert summary["false_alerts"] == 0
