"""What is drawn, and how little of it is sent."""

from dataclasses import replace

import numpy as np
import pytest
from rich.cells import cell_len
from textual.geometry import Region, Size

from actors.geometry import Pose, View
from actors.messages import Frame, Track, Tracks
from actors.objects.windows import Verdict
from tui.room.arrangement import arranged
from tui.room.camera import Camera
from tui.room.cells import TRUE, Cells
from tui.room.compass import Compass
from tui.room.desk import Desk
from tui.room.site_map import SiteMap
from tui.room.sixel import SixelPicture
from tui.room.wall import Wall
from twin import Node, Scenario, open_session
from twin.control.overview import Entry, Glimpse
from twin.control.player import Pace
from twin.scenario.loading import changed

VIEW = View(640, 360, 60, Pose(90, -18))
PAGES = ("overview", "camera", "map", "node", "timeline")


@pytest.fixture(scope="module")
def made_up(sites):
    """A camera that looks east. Its picture is red on the left and blue on the right."""
    picture = np.zeros((360, 640, 3), np.uint8)
    picture[:, :320, 2] = picture[:, 320:, 0] = 200
    seen = Tracks(Frame(1, 0.0, VIEW), (Track(7, (12, 0), box=(480, 100, 520, 200)),))
    windows = tuple(Verdict((x, 240, x + 80, 340), "dog", p, p > 0.7, p) for x, p in ((0, 0.9), (160, 0.5), (320, 0.1)))
    with open_session(sites["yard"]) as session:
        changes = {"seen": seen, "windows": windows, "picture": picture, "caption": "", "people": ((12.3, 0), (-9, 0))}
        glimpses = {"gate": Glimpse("running", VIEW, {7: (12, 0), 8: (0, 9)})}
        return session.setting, replace(session.overview(), glimpses=glimpses, **changes)


@pytest.fixture
def desk(made_up):
    return Desk(*made_up, Pace(), "true", ["cells", "lines"])


def drawn(panel, desk, width=64, height=19):
    panel.draw(cells := Cells(width, height), desk)
    return cells


def where(cells, glyph):
    return np.argwhere(cells.glyphs == glyph)[:, ::-1].tolist()


def test_the_picture_has_its_colours_its_tracks_and_the_paper_s_windows(desk):
    cells = drawn(Camera(), desk)  # ten pixels a column, and twenty a row
    assert cells.looks[3, (5, 60), 1].tolist() == [TRUE + (200 << 16), TRUE + 200]
    assert where(cells, "7")[-1] == [48, 5] and {x for x, _ in where(cells, "▕") + where(cells, "▏")} == {47, 52}
    green, yellow, red = 10, 11, 9
    assert [(cells.glyphs[15, x], cells.looks[15, x, 0]) for x in (0, 16, 32)] == [
        ("┃", green),
        ("│", yellow),
        ("╎", red),
    ]
    assert "dog 90%" in "".join(cells.glyphs[13])


def test_the_strip_marks_the_view_with_north_in_the_middle(desk):
    cells = drawn(Compass(), desk, 360, 2)
    [[left, _]], [[right, _]] = where(cells, "┣"), where(cells, "┫")
    [both], [true], [tracked] = (where(cells, glyph) for glyph in "●○✕")
    assert (left, right, both[0], true[0], tracked[0]) == pytest.approx((240, 300, 270, 90, 180), abs=1)


def test_on_the_strip_a_track_that_lags_a_little_is_no_second_person(desk):
    desk.overview = replace(desk.overview, people=((12, 1),))
    cells = drawn(Compass(), desk, 360, 2)
    assert (len(where(cells, "●")), where(cells, "○")) == (1, [])


def test_the_last_picture_of_a_camera_that_has_stopped_says_how_old_it_is(desk):
    camera, place, headings = Camera(), Region(0, 0, 64, 19), []
    for time_s in (1, 71):
        desk.overview = replace(desk.overview, time_s=time_s)
        camera.paint(desk, place)
        headings.append(camera.render_lines(place)[0].text)
    assert "pan 90°" in headings[0] and "1:11 old" in headings[1]


def test_each_of_several_like_lines_of_one_moment_can_be_chosen_and_stays_so(desk):
    lines = (Entry(5, "missed", "dog"),) * 3
    desk.overview, chosen = replace(desk.overview, timeline=lines), []
    for index in (2, 0, 1):
        desk.pin(index)
        chosen.append(desk.choice)
    desk.overview = replace(desk.overview, timeline=(Entry(4, "false", "running"), *lines))
    assert [*chosen, desk.choice] == [2, 0, 1, 2]


def test_the_overview_has_room_for_the_sun_and_its_clock_is_not_behind_the_timeline(desk):
    gauges = replace(desk.overview.gauges, watts=5.1, solar_w=12.0)
    desk.overview = replace(desk.overview, gauges=gauges, time_s=1.7, timeline=(Entry(1.7, "command", "steered"),))
    wall = Wall(1e9, None)
    wall.paint(desk, Size(200, 50), heavy=False)
    status, timeline, board = (
        "".join(strip.text for strip in wall.panels[name].render_lines(Region(0, 0, 40, 12)))
        for name in ("status", "timeline", "board")
    )
    assert "0:02/" in status and "0:02 »" in timeline and "5.1 W, sun 12.0 W" in board


def test_the_map_sets_true_against_tracked_people_with_north_up(desk):
    cells = drawn(SiteMap(), desk).part(0, 1)
    [mast], [both], [true], [tracked] = (where(cells, glyph) for glyph in "▲●○✕")
    assert true[0] < mast[0] < both[0] and true[1] == mast[1] == both[1]
    assert tracked[0] == mast[0] and mast[1] - tracked[1] == pytest.approx((mast[0] - true[0]) / 2, abs=1)


def test_noise_sends_nothing_and_someone_who_walks_by_sends_little(desk):
    camera, place, first = Camera(), Region(0, 0, 64, 19), desk.overview
    rng = np.random.default_rng(0)
    scene = np.kron(rng.integers(30, 220, (18, 32, 3)), np.ones((20, 20, 1)))

    def cost(number, picture):
        noisy = (picture + rng.normal(0, 5, picture.shape)).clip(0, 255).astype(np.uint8)
        desk.overview = replace(first, picture=noisy, seen=replace(first.seen, frame=Frame(number, number, VIEW)))
        return camera.paint(desk, place)

    whole, still = cost(1, scene), cost(2, scene)
    scene[100:160, 200:220] = 0
    assert still == 0 < cost(3, scene) < whole / 10


def test_pictures_wait_for_a_slow_line_and_the_clock_does_not(desk):
    wall = Wall(1000, None)
    wall.paint(desk, Size(80, 24), heavy=True)
    assert wall.wait_s > 2  # the screen has 1,920 cells
    desk.overview = replace(desk.overview, time_s=9, picture=None)
    wall.paint(desk, Size(80, 24), heavy=False)
    top, camera = (wall.panels[name].render_lines(Region(0, 0, 40, 14)) for name in ("status", "camera"))
    assert "0:09" in top[0].text and any(segment.style.bgcolor for segment in camera[5]) and wall.owing


def test_without_colour_none_is_sent_and_the_picture_still_shows(desk):
    desk.palette, wall = "none", Wall(1e9, None)
    wall.paint(desk, Size(80, 24), heavy=True)
    strips = [strip for panel in wall.panels.values() for strip in panel.render_lines(Region(0, 0, 46, 14))]
    assert not any(each.style and (each.style.color or each.style.bgcolor) for strip in strips for each in strip)
    row = wall.panels["camera"].render_lines(Region(0, 2, 46, 1))[0].text
    assert row[5] != row[40]


@pytest.mark.parametrize("size", [(200, 50), (150, 40), (80, 24), (300, 20), (40, 90), (30, 8), (3, 3), (1, 1)])
def test_at_any_size_the_panels_fit_without_overlapping(desk, size):
    wall, size = Wall(1e9, None), Size(*size)
    for desk.page in PAGES:
        places = list(arranged(desk.page, size, 16 / 9).values())
        assert all(size.region.contains_region(place) for place in places)
        assert not any(a.overlaps(b) for index, a in enumerate(places) for b in places[:index])
        wall.paint(desk, size, heavy=True)


def test_a_wide_character_that_is_half_overwritten_leaves_the_row_its_width():
    cells = Cells(8, 1)
    cells.write(0, 0, "東門e\u0301東門")
    cells.write(1, 0, "x")
    assert (text := cells.strip(0, True).text, cell_len(text)) == (" x門e\u0301東…", 8)


def test_names_stay_text_on_every_page_and_after_a_resize(visit, sites):
    zone = {"name": "=1+1 [/]", "polygon": [[-3, 10], [3, 10], [3, 15], [-3, 15]]}
    names = {"name": "<script>", "nodes.gate.name": "[bold]", "zones": [zone], "duration": 9}
    sites["odd"] = changed(sites["yard"], names)

    async def script(visitor):
        await visitor.sees("<script> · [bold]")
        await visitor.press("i", "zone entry (=1+1 [/])")
        await visitor.press("escape l", "[bold]  (running")
        await visitor.press("escape plus plus plus plus space", "Finished", "zone entry (=1+1 [")
        await visitor.pilot.resize_terminal(200, 50)
        await visitor.sees("Mailboxes", "Evidence")
        await visitor.press("k k k", "[bold] raised running", "=1+1 [/]")
        visitor.room.control.note("\x1b]0;title\x07\x1b[2J\x9b")
        await visitor.sees("\ufffd]0;title\ufffd\ufffd[2J\ufffd")

    visit("odd", script)


def test_the_picture_key_goes_from_terminal_graphics_to_cells_to_lines(visit, sites):
    sites["drawn"] = Scenario(duration=5, nodes=[Node(patrol={"kind": "fixed"})])

    async def script(visitor):
        def coloured():
            return any(each.style.bgcolor for each in visitor.room.screen.query_one(Camera).render_lines(row)[0])

        row = Region(0, 5, 46, 1)
        await visitor.sees("no frame yet")
        await visitor.press("full_stop", without=["no frame yet"])
        graphic = visitor.room.screen.query_one(SixelPicture)
        await visitor.sees("\x1b[3;1H\x1bP", '"1;1;460;260')  # at the picture's corner, in cells of 10 x 20 pixels
        await visitor.press("p")
        assert coloured() and not graphic.display
        await visitor.press("p")
        assert not coloured()

    visit("drawn", script, graphics=SixelPicture)
