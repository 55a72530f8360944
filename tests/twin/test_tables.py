import pytest

from actors.errors import InputError
from twin.tables import leading_numbers
from twin.trajectories import read_trajectories

CLEAN = {"1": [(0.0, 1.5, -2.0), (0.4, 2.0, -2.25)], "2": [(0.4, 7.0, 8.0)]}


@pytest.mark.parametrize(
    "text",
    [
        "time_s,id,x_m,y_m\n0,1,1.5,-2\n0.4,1,2,-2.25\n0.4,2,7,8\n",
        "\ufeffTime_s;ID;X_m;Y_m\r\n0;1;1,5;-2\r\n0,4;1;2;-2,25\r\n;;;\r\n0,4;2;7;8\r\n",
        "Walks, first day\n\nid\tnote\ty (m)\tx (m)\ttime (s)\n2\thi\t8\t7\t0.4\n1\t\t-2.25\t2\t0.4\n1\t\t-2\t1.5\t0\n",
        '"time_s","id","x_m","y_m",\n"0","1.0","1,5","-2",\n0.4, 1, 2, -2.25,\n0.4,2,7,8,\n0.4,2,7,8,',
    ],
    ids=["clean", "continental spreadsheet", "title and other columns", "quoted and repeated"],
)
def test_trajectories_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert read_trajectories(tmp_path / "a.csv") == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"t,id,x,y\n0,1,2,3", "no header with each of time_s, id, x_m, y_m"),
        (b"time_s,id,x_m,y_m\n0,1,nan,3", 'line 2: "nan" is not a finite number'),
        (b"time_s,id,x_m,y_m\n0,1,2,5,3,5", "line 2: 6 cells under 4 headings"),
        (b"time_s,id,x_m,y_m\n0,1,2,3\n0,1,4,5", "line 3: 1 is in two places"),
        (b"time_s,id,x_m,y_m\n", "no rows"),
        ("time_s,id,x_m,y_m".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_with_its_line(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_trajectories(tmp_path / "a.csv")


@pytest.mark.parametrize("text", ["1,-1,2.5,9\n", "frame;id;x\r\n\r\n1;-1;2,5\r\n", "1 -1 2.5", "1\t-1\t2,5"])
def test_rows_of_numbers_need_no_header(tmp_path, text):
    (tmp_path / "det.txt").write_text(text)
    assert [row for _, row in leading_numbers(tmp_path / "det.txt", 3)] == [[1, -1, 2.5]]
