import json

import cv2
import numpy as np
import pytest

from actors.geometry import Pose, View
from twin import InputError, Node, Person, Scenario, Site, Zone, learn, run, watch
from twin.world import World

EYE, VIEW = (0, 0, 5), View(640, 360, pose=Pose(0, -18))


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Six seconds at 10 fps: an empty second, then someone runs along y = 12 at 4 m/s."""
    path = tmp_path_factory.mktemp("clip") / "yard.avi"
    runner = Person(does="running", start=1, path=[(-8, 12), (8, 12)], speed_m_s=4)
    viewpoint = World(Site(), [runner], 1).viewpoint(EYE)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 360))
    for number in range(60):
        writer.write(viewpoint.render(VIEW, number / 10))
    writer.release()
    return path


def rows(path):
    return np.loadtxt(path, delimiter=",", ndmin=2, skiprows=int(path.suffix == ".csv"))


def alerts(folder):
    return [json.loads(line) for line in (folder / "alerts.jsonl").read_text().splitlines()]


def test_with_no_site_a_runner_is_still_found_tracked_scored_and_alerted(clip, tmp_path):
    watched = watch(clip, tmp_path)
    scores, tracks = rows(tmp_path / "scores.csv"), rows(tmp_path / "tracks.txt")
    assert scores[:, 0].tolist() == list(range(1, 61))
    assert scores[25:45, 1].max() > 1 > scores[:10, 1].max()
    assert set(tracks[:, 1]) == {1} and len(tracks) > 25
    assert [alert["kind"] for alert in alerts(tmp_path)] == ["running"]
    assert 10 < watched.still_frames < 30


def test_fps_takes_every_kth_frame_from_the_first(clip, tmp_path):
    watch(clip, tmp_path, fps=3)
    assert rows(tmp_path / "scores.csv")[:, 0].tolist() == list(range(1, 61, 3))


def test_no_output_depends_on_a_later_frame(clip, tmp_path):
    watch(clip, tmp_path / "whole")
    watch(clip, tmp_path / "part", duration=3.5)
    for name in ("detections.txt", "tracks.txt", "scores.csv"):
        part, whole = ((tmp_path / folder / name).read_text() for folder in ("part", "whole"))
        assert whole.startswith(part) and 100 < len(part) < len(whole)


def test_a_mount_or_four_landmarks_put_tracks_and_zones_in_site_metres(clip, tmp_path):
    zone = Zone(name="East", polygon=[(2, 10), (6, 10), (6, 14), (2, 14)], armed="22:00-06:00")
    places = [(-3, 9), (3, 9), (6, 20), (-6, 20)]
    marks = [{"at": at, "pixel": VIEW.project(np.subtract((*at, 0), EYE))[0].tolist()} for at in places]
    for name, node in (("mount", Node(at=EYE)), ("marks", Node(landmarks=marks))):
        watched = watch(clip, tmp_path / name, site=Scenario(nodes=[node], zones=[zone]))
        assert np.median(rows(tmp_path / name / "tracks.txt")[:, 8]) == pytest.approx(12, abs=0.5)
        assert watched.alerts == {"running": 1, "zone_entry": 1}
        assert "armed throughout" in watched.notes[0]
    by_day = watch(clip, tmp_path / "day", site=Scenario(nodes=[Node(at=EYE)], zones=[zone]), start_time="14:00")
    assert (by_day.alerts, by_day.notes) == ({"running": 1}, [])
    with pytest.raises(InputError, match='zone "East" is in metres'):
        watch(clip, tmp_path / "unplaced", site=Scenario(zones=[zone]))


def test_given_detections_take_the_detector_s_place(clip, tmp_path):
    (tmp_path / "det.txt").write_text("".join(f"{frame},-1,{frame},50,20,60,0.9,-1,-1,-1\n" for frame in range(5, 9)))
    watch(clip, tmp_path / "out", detections=tmp_path / "det.txt")
    assert rows(tmp_path / "out/detections.txt").tolist() == rows(tmp_path / "det.txt").tolist()


def test_trajectories_go_straight_to_the_rules(tmp_path):
    lines = [
        f"{100 + n * 0.4:.1f},{who},{n * 0.4 * speed},{who}" for n in range(6) for who, speed in ((4, 3), (20, 1.4))
    ]
    (tmp_path / "paths.csv").write_text("\n".join(["time_s,id,x_m,y_m", *lines]))
    watch(tmp_path / "paths.csv", tmp_path / "out")
    [alert] = alerts(tmp_path / "out")
    assert (alert["kind"], alert["identities"], alert["measurement"]) == ("running", [4], pytest.approx(3))
    assert 101 < alert["time_s"] <= 102


def test_earlier_results_are_replaced_only_when_asked_and_other_files_never(clip, tmp_path):
    for name in ("tracks.txt", "video.mp4"):
        (tmp_path / name).write_text("earlier")
    with pytest.raises(InputError, match="already exists"):
        watch(clip, tmp_path)
    watch(clip, tmp_path, fps=1, overwrite=True)
    assert [path.name for path in tmp_path.iterdir() if path.read_text() == "earlier"] == ["video.mp4"]
    (tmp_path / "video.mp4").write_bytes(clip.read_bytes())
    with pytest.raises(InputError, match="is an input"):
        watch(tmp_path / "video.mp4", tmp_path, video=True, overwrite=True)
    with pytest.raises(InputError, match="is an input"):
        learn([tmp_path / "video.mp4"], tmp_path / "video.mp4", overwrite=True)


def test_the_video_of_replaced_results_goes_with_them_unless_it_is_what_is_watched(clip, tmp_path):
    watch(clip, tmp_path, fps=0.5, video=True)
    watch(clip, tmp_path, fps=0.3, overwrite=True)
    assert not (tmp_path / "video.mp4").exists()
    watch(clip, tmp_path, fps=0.5, video=True, overwrite=True)
    watch(tmp_path / "video.mp4", tmp_path, overwrite=True)
    assert (tmp_path / "video.mp4").exists()


def test_the_paper_preset_searches_and_describes_every_frame(data, tmp_path):
    video, ssd = data / "data/mot/TUD-Campus/video.mp4", data / "models/ssd_mobilenet_v1.onnx"
    watched = watch(video, tmp_path, fps=8, detector=ssd, changes={"preset": "paper"})
    assert {"detect", "describe"} <= watched.cpu_s_by_stage.keys()
    assert not {"change", "picture_motion"} & watched.cpu_s_by_stage.keys()
    assert len(rows(tmp_path / "tracks.txt")) > 2 * watched.frames


@pytest.mark.parametrize("fps", [None, 2])
def test_people_sampled_at_different_moments_and_from_a_late_start_are_judged_alike(tmp_path, fps):
    samples = [
        (36000 + n / 10 + late, who, speed) for n in range(40) for who, speed, late in (("#1", 1, 0), ("#2", 4, 0.05))
    ]
    lines = [f"{who},{time_s},{(time_s - 36000) * speed},{speed}" for time_s, who, speed in samples]
    (tmp_path / "paths.csv").write_text("\n".join(["id,time_s,x_m,y_m", *lines]))
    site = Scenario(zones=[Zone(name="Far", polygon=[(10, 3), (20, 3), (20, 5), (10, 5)], armed="01:00-03:00")])
    watched = watch(tmp_path / "paths.csv", tmp_path / "out", site=site, fps=fps, start_time="2025-11-03 02:00+09:00")
    assert watched.alerts == {"running": 1, "zone_entry": 1}
    assert alerts(tmp_path / "out")[0]["measurement"] == pytest.approx(4)


def test_a_learned_view_finds_a_runner_unusual_where_people_walk(clip, tmp_path):
    walkers = [Person(start=n, path=[(-7, y), (7, y)][:: (-1) ** n]) for n, y in enumerate((11, 12, 13))]
    viewpoint = World(Site(), walkers, 2).viewpoint(EYE)
    (tmp_path / "walks").mkdir()
    for number in range(80):
        cv2.imwrite(str(tmp_path / f"walks/{number}.jpg"), viewpoint.render(VIEW, number / 8))
    assert learn([f"{tmp_path / 'walks'}@9-80"], tmp_path / "yard.usual", changes={"camera.fps": 8}, note=print) == 72
    assert watch(clip, tmp_path / "out", usual=tmp_path / "yard.usual").alerts == {"running": 1, "unusual": 1}
    node = Node(usual=tmp_path / "yard.usual")
    result = run(Scenario(duration=7, nodes=[node], people=[Person(does="running", start=1, path=[(-8, 12), (8, 12)])]))
    assert (sorted(alert.kind for alert in result.alerts), result.false_alerts) == (["running", "unusual"], 0)
