"""Where each panel goes, on each page and at each size of terminal."""

from textual.geometry import Region, Size

from tui.room.desk import Page

_GAP = 2
_LEAST = Size(40, 12)
_ROOMY = Size(150, 40)  # from which the overview has every panel in full


def arranged(page: Page, size: Size, aspect: float) -> dict[str, Region]:
    """`aspect` is the picture's width over its height."""
    if size.width < _LEAST.width or size.height < _LEAST.height:
        return {"status": Region(0, 0, size.width, 1)}
    status, rest = size.region.split_horizontal(1)
    body, keys = rest.split_horizontal(rest.height - 1)
    places = {"status": status, "keys": keys}
    if page == "overview":
        places |= _overview(body, size, aspect)
    elif page == "camera":
        places["camera"], places["compass"] = body.split_horizontal(body.height - _compass_rows(size))
    elif page == "map":
        places["map"] = body
    elif page == "node":
        top, places["mailboxes"] = body.split_horizontal(body.height // 2)
        places["board"], places["radio"] = _beside(top, top.width // 2)
    elif size.width >= _ROOMY.width:
        places["timeline"], right = _beside(body, body.width // 2)
        places["evidence"], places["map"] = right.split_horizontal(min(12, body.height // 2))
    else:
        places["timeline"], places["evidence"] = body.split_horizontal(max(body.height - 10, body.height // 2))
    return places


def _overview(body: Region, size: Size, aspect: float) -> dict[str, Region]:
    roomy, places = size.width >= _ROOMY.width and size.height >= _ROOMY.height, {}
    compass_rows, least_rows = _compass_rows(size), 11 if roomy else 6
    rows = max(min(body.height - compass_rows - least_rows - 1, int(body.width * 0.58 / aspect / 2)), 0)
    top, rest = body.split_horizontal(rows + 1)
    places["camera"], places["map"] = _beside(top, max(round(2 * rows * aspect), body.width // 3))
    places["compass"], bottom = rest.split_horizontal(compass_rows)
    if roomy:
        left, right = _beside(bottom, places["camera"].width)
        places["timeline"], places["evidence"] = _beside(left, left.width * 4 // 9)
        gauges, places["mailboxes"] = _beside(right, right.width * 5 // 9)
        places["board"], places["radio"] = gauges.split_horizontal(gauges.height - 4)
    else:
        places["timeline"], right = _beside(
            bottom, max(min(places["camera"].width, body.width - 32 - _GAP), body.width // 2)
        )
        places["summary"], evidence = right.split_horizontal(min(6, right.height))
        places |= {"evidence": evidence} if evidence.height >= 4 else {}
    return places


def _compass_rows(size: Size) -> int:
    return min(max(size.height // 10, 2), 6)


def _beside(region: Region, width: int) -> tuple[Region, Region]:
    left, right = region.split_vertical(max(min(width, region.width), 0))
    return left, right.split_vertical(min(_GAP, right.width))[1]
