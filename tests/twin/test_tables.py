import tracemalloc

import numpy as np
import pytest

from actors.errors import InputError
from actors.vision.jobs import Detect
from twin import fit_path_loss, tables, text_file
from twin.numerals import Numerals
from twin.spool import Spool
from twin.trajectories import read_trajectories
from twin.watching.detections import GivenDetections
from twin.watching.trajectories import TrajectoryFrames

WALKS = "time_s,id,x_m,y_m\n0,1,1.5,-2\n0.4,1,2,-2.25\n0.4,2,7,8\n"
CLEAN = {"1": [[0.0, 1.5, -2.0], [0.4, 2.0, -2.25]], "2": [[0.4, 7.0, 8.0]]}
SAVED_WALKS = {
    "clean": WALKS,
    "continental": "\ufeffsep=;\r\nTime_s;ID;X_m;Y_m\r\n0;1;1,5;-2\r\n0,4;1;2;\u22122,25\r\n;;;\r\n0,4;2;7;8\r\n",
    "title, other columns, unsorted": (
        "Walks, first day\n\nid\tnote\ty (m)\tx (m)\ttime (s)\n2\thi\t8\t7\t0.4\n1\t\t-2.25\t2\t0.4\n1\t\t-2\t1.5\t0\n"
    ),
    "quoted and repeated": (
        '"time_s","id","x_m","y_m",\n"0","1.0","1,5","-2",\n0.4, 1, 2, -2.25,\n0.4,2,7,8,\n0.4,2,7,8,'
    ),
    "old Mac": WALKS.replace("\n", "\r"),
    "Excel's Unicode text": WALKS.replace(",", "\t").encode("utf-16"),
    "Windows-1252": WALKS.replace("\n", ",Höhe in °\n").encode("cp1252"),
    "units": "time_s,id,x_m,y_m\n[s],,[m],[m]\n0 s,1,1.5 m,-2m\n0.4,1,2,-2.25\n0.4,2,7,8\n",
    "NumPy": "# time_s id x_m y_m z\n0e+00 1.0e+00 1.5e+00 -2e+00 0\n4e-01 1.0e+00 2 -2.25 0\n4e-01 2.0e+00 7 8 0\n",
    "notes": 'time_s,id,x_m,y_m,\n0,1,1.5,-2,"two\nlines"\n,,,,lunch\n0.4,1,2,-2.25,\n0.4,2,7,8,\n',
    "two files joined": WALKS + WALKS,
    "code fence": f"```csv\n{WALKS}```\n",
}
SAVED_BOXES = {
    "MOTChallenge": "1,-1,10.5,20,30,40,0.5,-1,-1,-1\n1,-1,5,6,7,8,0.75,-1,-1,-1\n3,-1,1,2,3,4,-1,-1,-1,-1\n",
    "continental, titled": "12.03.2025\r\n\r\n3;-1;1;2;3;4;-1\r\n1;-1;10,5;20;30;40;0,5\r\n1;-1;5;6;7;8;0,75\r\n",
    "NumPy": "1.0e+00 -1 1.05e+01 20 30 40 5e-01\n1.0e+00 -1 5 6 7 8 0.75\n3.0e+00 -1 1 2 3 4 -1\n",
    "spaced": "1, -1, 10.5, 20, 30, 40, 0.5\n1, -1, 5, 6, 7, 8, 0.75\n3, -1, 1, 2, 3, 4, -1\n",
    "reordered": ",conf,frame,bb_top,bb_left,w,h,x\n0,0.5,1,20,10.5,30,40,0\n1,0.75,1,6,5,7,8,0\n2,-1,3,2,1,3,4,0",
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "a.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "a.csv"

    return save


@pytest.mark.parametrize("way", SAVED_WALKS)
def test_trajectories_read_the_same_however_they_were_saved(saved, way):
    assert {name: rows.tolist() for name, rows in read_trajectories(saved(SAVED_WALKS[way])).items()} == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("t,id,x_m,y\n0,1,2,3", "no header with each of time_s, x_m, y_m, id: name time_s, y_m in"),
        (WALKS.replace("y_m", "y_m,X (m)"), 'line 1: two columns are "x_m"'),
        (WALKS.replace("x_m", "x (\u043a\u043c) m"), "name x_m in"),
        (WALKS.replace("1.5", "nan"), 'line 2, x_m: "nan" is not a finite number'),
        (WALKS.replace("1.5", "-1e999"), "line 2, x_m: .* is not a finite number"),
        (WALKS.replace("1.5", ""), "line 2, x_m: the cell is empty"),
        (WALKS.replace("1.5", "150 cm"), '"150 cm" is not a finite number'),
        (WALKS.replace("\n", "\nms,,m,m\n", 1), 'line 2, time_s: "ms" is not'),
        (WALKS.replace("1.5", "1,5"), "line 2: 5 cells under 4 headings"),
        (WALKS.replace("1.5", "1,5").replace("\n", ",\n"), "line 2: 6 cells under 4 headings"),
        (WALKS.replace("\n", ',"tall\n').replace('"tall', "note", 1), "line 2: a quotation mark"),
        (WALKS + '"1,000",2,7,8', 'line 5: "1,000" may mean thousands'),
        (WALKS + "0,1,4,5", "line 5: 1 is in two places"),
        (WALKS + "0,,4,5", "line 5: the id is empty"),
        (WALKS + "1762135200000,3,4,5", "line 5: a time of 1.76214e.12: give seconds"),
        (WALKS + "1762135200,3,4,5", "line 5: .* over 366 days"),
        (WALKS + "1,3,1e300,5", "line 5: .* no place on Earth"),
        (WALKS + "".join(f"0.4,p{n},0,0\n" for n in range(1999)), "2,001 people at 0.4 s"),
        ("time_s,id,x_m,y_m\n", "no rows"),
        ("\n", "is empty"),
        (b"PK\x03\x04\x14\0\x06\0", "not plain text"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_table_that_cannot_be_trusted_is_refused_with_its_line(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_trajectories(saved(content))


def test_ids_that_differ_stay_apart(saved):
    ids = ("José", "Josè", "1", "1.000", "1.5", "01")
    text = "time_s;id;x_m;y_m\n" + "".join(f"0;{name};0;0\n" for name in ids)
    assert len(read_trajectories(saved(text.encode("cp1252")))) == len(ids)


def test_a_late_sample_is_placed_where_it_was_at_the_start_of_its_frame(saved):
    table = TrajectoryFrames(saved("time_s,id,x_m,y_m\n0,7,0,0\n1,7,1,0\n2,7,2,0\n0.5,9,0,10\n1.5,9,0,20\n"))
    places = [{track.identity: track.at for track in frame.tracks} for frame in table.frames()]
    assert (table.fps, places) == (1, [{7: (0, 0)}, {7: (1, 0), 9: (0, 15)}, {7: (2, 0)}])
    assert [frame.frame.number for frame in table.frames(2)] == [1, 3]


@pytest.mark.parametrize("cell", ["1,234.5", "1.234,5", "1 234,5", "1\u202f234,5", "1'234.5", "1,2345E+03"])
def test_thousands_are_read_where_they_cannot_be_a_fraction(cell):
    assert Numerals().read(cell) == 1234.5


def test_a_point_among_semicolons_is_a_fraction_only_if_another_cell_shows_it(saved):
    survey = "RSSI;Distance\n-40;1\n-65;10\n-90;100\n-90;100\n-115;1.000\n"
    with pytest.raises(InputError, match=r'line 6: "1\.000" may mean thousands'):
        fit_path_loss(saved(survey))
    assert fit_path_loss(saved(survey.replace("-115", "-40.0"))).farthest_m == 100


@pytest.mark.parametrize("way", SAVED_BOXES)
def test_detections_read_the_same_however_they_were_saved(saved, way):
    job = GivenDetections(saved(SAVED_BOXES[way]))
    found = [job.run(np.zeros(0), Detect(frame)).result.boxes.tolist() for frame in (1, 2, 3)]
    assert found == [[[5, 6, 12, 14, 0.75], [10.5, 20, 40.5, 60, 0.5]], [], [[1, 2, 4, 6, 1]]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("frame,id,x1,y1,x2,y2,score\n1,-1,10,20,40,60,0.5", "name width, height"),
        ("Bild;Nr;Oben;Links;Breite;Hoehe;Wert\n1;-1;10;20;40;60;0,5", "under no header or one with frame, left"),
        ("#N/A,-1,10,20,40,60,0.5\n2,-1,10,20,40,60,0.5", 'line 1, frame: "#N/A" is not'),
        ("1,-1,10,20,40,60,0.5\n2,-1,10", "line 2: 3 cells"),
        ("0,-1,10,20,40,60,0.5", "count from 1"),
        ("1,-1,10,20,40,60,50", "a score of 50"),
        ("1,-1,0.1,0.2,0.1,0.3,0.5", "not shares of the picture"),
        ("1,-1,1e39,20,40,60,0.5", "fits no picture"),
        ("1,-1,10,20,40,60,0.5\n" * 2001, "over 2,000 boxes in frame 1"),
        ("no detections today", "needs rows of 7 numbers"),
    ],
    ids=lambda value: value[:30],
)
def test_detections_that_cannot_be_trusted_are_refused(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        GivenDetections(saved(content))


@pytest.fixture
def in_crumbs(monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_ROWS", 1)
    monkeypatch.setattr(text_file, "_PIECE_BYTES", 3)


@pytest.mark.parametrize("way", SAVED_WALKS)
def test_a_table_is_the_same_wherever_its_reading_is_cut(saved, in_crumbs, way):
    assert {name: rows.tolist() for name, rows in read_trajectories(saved(SAVED_WALKS[way])).items()} == CLEAN


def test_a_later_block_settles_whether_a_mark_is_decimal(saved, in_crumbs):
    doubtful = "time_s;id;x_m;y_m\n0;1;1,250;0\n1;1;2;0\n"
    assert read_trajectories(saved(doubtful + "2;1;2,5;0\n"))["1"][:, 1].tolist() == [1.25, 2, 2.5]
    with pytest.raises(InputError, match=r"line 2: .* may mean thousands"):
        read_trajectories(saved(doubtful))


def test_a_fit_in_blocks_is_the_fit_of_all_readings(saved, in_crumbs):
    metres, rssis = np.array([10, 30, 30, 200, 500, 900]), np.array([-58, -66, -71, -85, -99, -101])
    fit = fit_path_loss(saved("rssi,distance\n" + "".join(map("{},{}\n".format, rssis, metres))))
    line, [squares], *_ = np.polyfit(-10 * np.log10(metres), rssis, 1, full=True)
    assert (fit.exponent, fit.rssi_at_1m_dbm, fit.spread_db) == pytest.approx((*line, (squares / 4) ** 0.5))
    assert (fit.readings, fit.nearest_m, fit.farthest_m) == (6, 10, 900)


@pytest.mark.parametrize(
    ("read", "header", "row"),
    [
        (fit_path_loss, "rssi,distance", lambda n: f"{-60 - 25 * (n % 2)},{10 + 90 * (n % 2)}"),
        (TrajectoryFrames, "time_s,id,x_m,y_m", lambda n: f"{n / 8},{n // 100},{n % 100},0"),
        (GivenDetections, "frame,x,y,w,h,score", lambda n: f"{n + 1},1,2,30,40,0.5"),
    ],
    ids=["readings", "trajectories", "detections"],
)
def test_a_longer_table_takes_no_more_memory(saved, monkeypatch, read, header, row):
    def peak_bytes(rows):
        path = saved(f"{header},note\n" + "".join(f"{row(n)},{'x' * 200}\n" for n in range(rows)))
        tracemalloc.start()
        try:
            read(path)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    monkeypatch.setattr(tables, "_BLOCK_ROWS", 50)
    assert peak_bytes(1500) + 16 * 3500 > peak_bytes(5000)  # two numbers a row would be more


def test_a_full_scratch_disk_is_named_with_its_cure(tmp_path):
    spool = Spool(tmp_path / "a.csv")
    spool.execute("PRAGMA max_page_count = 3")
    with pytest.raises(InputError, match=r"a\.csv could not be sorted .*full.*TMPDIR"), spool.filling():
        spool.execute("CREATE TABLE rows AS SELECT zeroblob(100000)")
