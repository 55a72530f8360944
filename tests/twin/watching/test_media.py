"""One rendered run, saved in each of the ways that cameras and people save video. The scene is the truth."""

import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from actors.geometry import Pose, View
from actors.messages import Tracks
from hardware.footage import open_footage
from twin import InputError, Node, Person, Scenario, Site, Zone, learn, watch
from twin.world import World

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")

EYE, VIEW, FPS, FRAMES, SPEED_M_S = (0, 0, 3), View(320, 180, pose=Pose(0, -15)), 8, 18, 3.5
X264 = "-c:v libx264 -preset ultrafast -bf 2 -g 6 -crf 20"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:frame-threads=1"
SPARSE = [0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16]
PICK = "-vf \"select='lt(n,6)+not(mod(n,2))'\" -fps_mode vfr"
NAME = "caméra 1 %03d #2?.mp4"
MADE = {  # FFmpeg's options, and what they do to the pixels across and down
    NAME: (f"{X264} -movflags faststart", (1, 1)),
    "10 bit.mkv": (f"{X265} -pix_fmt yuv420p10le", (1, 1)),
    "grey.mov": (f"{X264} -vf format=gray", (1, 1)),
    "odd.avi": ("-c:v mjpeg -q:v 2 -vf scale=427:241,setsar=1,format=yuvj422p", (427 / 320, 241 / 180)),
    "reordered.avi": (X264, (1, 1)),
    "late start.ts": (f"{X264} -output_ts_offset 5000", (1, 1)),
    "narrow.mp4": (f"{X264} -vf scale=160:180,setsar=2", (0.5, 1)),
    "variable.mp4": (f"{X264} {PICK}", (1, 1)),
    "raw.h264": (X264, (1, 1)),
    "served.mjpg": ("-c:v mjpeg -q:v 2 -pix_fmt yuvj420p -f mpjpeg", (1, 1)),
    "plain.mkv": (X264, (1, 1)),
    "unclosed.mkv": (f"{X264} -live 1", (1, 1)),
    "paused.mkv": (f"{X264} -vf setpts=PTS+3600*gt(N\\\\,8)/TB -fps_mode vfr", (1, 1)),
    "index last.mp4": (X264, (1, 1)),
    "sideways.mp4": (f"{X264} -vf scale=160:180,setsar=2,transpose=clock", (0.5, 1)),
    "portrait.mp4": (f"{X264} -vf pad=320:568", (1, 1)),
    "first half.ts": (f"{X264} -frames:v 9", (1, 1)),
    "second half.ts": (f"{X264} -vf trim=start_frame=9,setpts=PTS-STARTPTS,scale=480:270", (1, 1)),
    "4K.mp4": (f"{X264} -bf 0 -frames:v 1 -vf scale=3840:2160:flags=fast_bilinear", (12, 12)),
    "tiny.avi": ("-c:v mjpeg -frames:v 4 -vf scale=9:5,setsar=1,format=yuvj444p", None),
}
NO_RATE = ("pi.h264", "served.mjpg")
SITE = Scenario(nodes=[Node(at=EYE, patrol={"kind": "fixed", "tilt_deg": -15}, appearance={"model": "none"})])


@pytest.fixture(scope="module")
def scene():
    runner = Person(does="running", start=0, path=[(-4, 9), (6, 9)], speed_m_s=SPEED_M_S)
    world = World(Site(), [runner], 1)
    viewpoint, times_s = world.viewpoint(EYE), 0.2 + np.arange(FRAMES) / FPS
    feet = [next(iter(world.positions(time_s).values())) for time_s in times_s]
    return [viewpoint.render(VIEW, time_s).copy() for time_s in times_s], np.array(feet)


@pytest.fixture(scope="module")
def media(scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("Überwachung 100%")
    command = shlex.split(f"ffmpeg -v error -f rawvideo -pix_fmt bgr24 -s 320x180 -r {FPS} -i -")
    for name, (options, _) in MADE.items():
        colours = "" if "format=" in options or "pix_fmt" in options else "-pix_fmt yuv420p"
        command += [*shlex.split(f"{options} {colours} -threads 1"), f"file:{name}"]
    subprocess.run(command, input=np.array(scene[0]).tobytes(), cwd=folder, check=True)

    def read(name):
        return (folder / name).read_bytes()

    # A phone's way to say "turn it back": the track header's matrix, of ISO/IEC 14496-12.
    upright, turned = (np.array([*m, 0, 0, 16384], ">i4") << 16 for m in ([1, 0, 0, 0, 1, 0], [0, -1, 0, 1, 0, 0]))
    before, _, after = read("sideways.mp4").rpartition(upright.astype(">i4").tobytes())
    (folder / "rotated.mp4").write_bytes(before + turned.astype(">i4").tobytes() + after)
    (folder / "joined.ts").write_bytes(read("first half.ts") + read("second half.ts"))
    (folder / "pi.h264").write_bytes(re.sub(rb"(?s)(?<=\0\0\x01\x67).*?(?=\0\0\0\x01)", without_rate, read("raw.h264")))
    return folder


def without_rate(match):
    """raspivid's sequence parameter set ends before the part that gives the rate (H.264, 7.3.2.1)."""
    bits, at = "".join(f"{byte:08b}" for byte in match[0]), 24

    def skip(count):
        nonlocal at
        for _ in range(count):
            at += 2 * (bits.index("1", at) - at) + 1

    skip(5)  # id, frame numbers, type 0 of picture order and its length, references
    at += 1
    skip(2)  # size
    at += 3  # whole frames, 8 x 8 inference, and a crop
    skip(4)
    bits = bits[:at] + "01"
    return int(bits.ljust(-(-len(bits) // 8) * 8, "0"), 2).to_bytes(-(-len(bits) // 8))


def seen(source, out, scene, scale=(1, 1), shown=range(FRAMES), site=SITE, **options):
    """Watches it, and checks that the runner's feet were found where and when they were."""
    frames = []

    def observe(now_s, node, message):
        frames.extend([message.frame] if isinstance(message, Tracks) else [])

    watched = watch(source, out, site=site, observer=observe, **options)
    assert [frame.taken_s for frame in frames] == pytest.approx([index / FPS for index in shown], abs=1e-3)
    truth = dict(zip((frame.number for frame in frames), scene[1][list(shown)], strict=True))
    for name in ("detections.txt", "tracks.txt")[: 1 + (len(frames) > 4)]:
        rows = np.loadtxt(out / name, delimiter=",", ndmin=2)
        rows = rows[rows[:, 6] > 0.4]
        feet_px = np.column_stack([rows[:, 2] + rows[:, 4] / 2, rows[:, 3] + rows[:, 5]]) / scale
        true_px = VIEW.project(np.array([truth[number] for number in rows[:, 0]]) - EYE)[0]
        assert len(set(rows[:, 0])) >= 0.75 * len(frames) and np.abs(feet_px - true_px).max() < 9
    return watched


@pytest.mark.parametrize("name", [*list(MADE)[:12], "rotated.mp4", "pi.h264", "joined.ts"])
def test_the_runner_is_found_at_the_true_places_times_and_speed_in_the_file_s_own_pixels(name, media, scene, tmp_path):
    scale = MADE.get(name.replace("rotated", "sideways"), ("", (1, 1)))[1]
    shown, changes = SPARSE if "variable" in name else range(FRAMES), {"camera.fps": FPS} if name in NO_RATE else {}
    watched = seen(media / name, tmp_path, scene, scale, shown, changes=changes)
    assert watched.alerts == {"running": 1}
    assert float(re.search(r'"measurement": ([\d.]+)', (tmp_path / "alerts.jsonl").read_text())[1]) == pytest.approx(
        SPEED_M_S, rel=0.2
    )
    remark = "states no frame rate" if name in NO_RATE else {"joined.ts": "scaled to 320 x 180"}.get(name)
    assert remark in " ".join(watched.notes) if remark else not watched.notes


def test_portrait_4k_and_tiny_pictures_are_watched(media, scene, tmp_path):
    seen(media / "portrait.mp4", tmp_path / "portrait", scene, shown=[0, 8, 16], fps=1, site=None)
    seen(media / "4K.mp4", tmp_path / "4K", scene, (12, 12), [0])
    assert watch(media / "tiny.avi", tmp_path / "tiny", video=True).frames == 4


def test_zones_landmarks_and_given_boxes_are_in_the_file_s_own_pixels_too(media, scene, tmp_path):
    def pixel(east, north):
        return (VIEW.project(np.subtract((east, north, 0), EYE))[0] * (0.5, 1)).tolist()

    feet = [pixel(east, north) for east, north, _ in scene[1]]
    rows = [f"{n},-1,{x - 5:.2f},{y - 50:.2f},10.00,50.00,0.9000,-1,-1,-1\n" for n, (x, y) in enumerate(feet, 1)]
    (tmp_path / "det.txt").write_text("".join(rows))
    marks = [{"at": at, "pixel": pixel(*at)} for at in [(-3, 8), (3, 8), (6, 20), (-6, 20)]]
    lines = [Zone(name=f"{x}", units="px", line=[(x, 0), (x, 180)]) for x in (80, 158)]  # the second is not reached
    site = Scenario(nodes=[Node(landmarks=marks, appearance={"model": "none"})], zones=lines)
    watched = watch(media / "narrow.mp4", tmp_path / "out", site=site, detections=tmp_path / "det.txt")
    assert (tmp_path / "out/detections.txt").read_text() == "".join(rows)
    assert np.loadtxt(tmp_path / "out/tracks.txt", delimiter=",")[-1, 7:9] == pytest.approx(scene[1][-1, :2], abs=0.3)
    assert watched.alerts == {"running": 1, "line_crossing": 1}


@pytest.mark.parametrize("name", [NAME, "plain.mkv", "unclosed.mkv", "reordered.avi", "late start.ts", "raw.h264"])
@pytest.mark.parametrize("harm", ["cut off", "damaged"])
def test_a_harmed_video_gives_what_can_be_read_under_its_own_numbers_and_says_so(name, harm, media, tmp_path):
    data = (media / name).read_bytes()
    at = len(data) * 3 // 7 + 1
    (tmp_path / name).write_bytes(data[:at] + (bytes(1500) + data[at + 1500 :]) * (harm == "damaged"))
    whole = {picture.number: picture for picture in open_footage(media / name, 30).pictures(1)}
    footage = open_footage(tmp_path / name, 30)
    intact = [p.number for p in footage.pictures(1) if np.array_equal(p.image, whole[p.number].image)]
    assert intact[:4] == [1, 2, 3, 4] and (intact[-1] == FRAMES) == (harm == "damaged")
    assert harm in footage.notes[0]


def test_the_annotated_video_shortens_a_pause_of_an_hour_to_ten_seconds(media, tmp_path):
    assert watch(media / "paused.mkv", tmp_path, video=True).seconds > 3600
    film = open_footage(tmp_path / "video.mp4", 30)
    assert film.length / film.fps == pytest.approx(10 + FRAMES / FPS, abs=1)


def test_a_raw_stream_is_said_to_be_cut_off_every_time(media, tmp_path):
    data = (media / "raw.h264").read_bytes()
    (tmp_path / "cut.h264").write_bytes(data[: len(data) * 3 // 7 + 1])

    def notes(_):
        footage = open_footage(tmp_path / "cut.h264", 30)
        return list(footage.pictures(1)) and footage.notes

    with ThreadPoolExecutor(8) as busy:
        assert all("cut off" in "".join(each) for each in busy.map(notes, range(200)))


@pytest.mark.filterwarnings("error")
def test_a_title_in_another_encoding_and_a_name_like_an_address_are_no_trouble(media, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["ffmpeg", "-v", "error", "-i", media / "plain.mkv", "-c", "copy", "-metadata:s:v", b"title=Cam\xe9ra"]
    subprocess.run([*command, "file:pipe:12%d.mkv"], check=True)
    footage = open_footage(Path("pipe:12%d.mkv"), 30)
    assert len(list(footage.pictures(1))) == FRAMES and not footage.notes


def test_of_several_streams_the_one_that_a_player_shows_is_read_and_a_song_s_cover_is_none(media, tmp_path):
    two = f"-map 0 -map 0 {X264} -s:v:0 64x36 -disposition:v:0 0 -disposition:v:1 default two.mkv"
    song = "-map 0 -map 1 -frames:v 1 -c:v mjpeg -pix_fmt yuvj420p -c:a ac3 -disposition:v attached_pic song.mp4"
    sources = ["-i", media / "plain.mkv", *shlex.split("-f lavfi -t 1 -i sine")]
    subprocess.run(["ffmpeg", "-v", "error", *sources, *shlex.split(f"{two} {song}")], cwd=tmp_path, check=True)
    assert next(open_footage(tmp_path / "two.mkv", 30).pictures(1)).image.shape == (180, 320, 3)
    with pytest.raises(InputError, match="not a video"):
        open_footage(tmp_path / "song.mp4", 30)


def test_an_mp4_without_its_index_is_said_to_be_one_and_leaves_nothing(media, tmp_path):
    (tmp_path / "cut.mp4").write_bytes((media / "index last.mp4").read_bytes()[:-2000])
    for command, source in ((watch, tmp_path / "cut.mp4"), (learn, [tmp_path / "cut.mp4"])):
        with pytest.raises(InputError, match="cut off before its index"):
            command(source, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_learning_takes_the_same_files_and_says_what_is_wrong_with_them(media, tmp_path):
    (tmp_path / "cut.mkv").write_bytes((data := (media / "plain.mkv").read_bytes())[: len(data) // 2])
    with pytest.warns(match="cut.mkv is cut off"):
        frames = learn([f"{media / 'rotated.mp4'}@3-", tmp_path / "cut.mkv"], tmp_path / "yard.usual")
    assert FRAMES + 2 < frames < 2 * FRAMES - 6


def test_a_folder_of_photographs_of_every_kind_is_read_in_order_past_its_strays(scene, tmp_path):
    (folder := tmp_path / "vidéo #1 50%?").mkdir()
    for number, image in enumerate(scene[0], 1):
        kind = number % 6
        path = folder / f"{['img', 'IMG'][number % 2]}_{number}.{['JPG', 'png', 'Tif', 'PNG', 'jpeg', 'webp'][kind]}"
        if kind == 0:
            (exif := Image.Exif())[0x0112] = 6  # turn it clockwise to show it
            Image.fromarray(np.rot90(image)[..., ::-1]).save(path, quality=92, exif=exif)
        else:
            forms = {1: np.dstack([image, np.full((180, 320), 200, np.uint8)]), 2: image.astype(np.uint16) * 257}
            forms |= {3: image[..., 1], 4: cv2.resize(image, (640, 360))}
            cv2.imencode(path.suffix, forms.get(kind, image))[1].tofile(path)
    cv2.imwrite(str(folder / "Folder.jpg"), np.zeros((50, 50), np.uint8))
    for stray in ("._img_1.png", "Thumbs.db", "notes.txt", "img_19.jpg"):
        (folder / stray).write_text("no picture")
    (folder / "old.png").mkdir()
    watched = seen(folder, tmp_path / "out", scene, changes={"camera.fps": FPS})
    assert watched.alerts == {"running": 1}
    assert re.findall(r"Folder.jpg|img_19.jpg|\._|several sizes", " ".join(watched.notes)) == [
        "Folder.jpg",
        "several sizes",
        "img_19.jpg",
    ]
    seen(folder / "img_6.JPG", tmp_path / "one", (None, scene[1][5:]), shown=[0])
