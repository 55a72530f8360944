"""`airtime`, `fit` and `board`, as a user types them."""

import json

import pytest

from twin import load


def test_airtime_is_that_of_semtech_s_formula(command):
    # 12.25 symbols of preamble and 33 of payload, at 4.096 ms each
    done = command("airtime", "--sf", 9, "--bytes", 20, "--region", "eu868", "--json")
    assert json.loads(done.stdout)["airtime_ms"] == pytest.approx(185.344)


def test_the_table_that_fit_prints_can_be_pasted_into_a_site_file(command, tmp_path):
    (tmp_path / "día 1.csv").write_text("RSSI;Distance\n-40;1\n-65;10\n-90;100\n-115;1000\n-115;1000\n")
    printed = command("fit", "día 1.csv").stdout
    (tmp_path / "site.toml").write_text(printed[printed.index("[channel]") :], "utf-8")
    assert load("site.toml").channel.path_loss(868e6) == pytest.approx((54, 2.5, 0), abs=1e-9)


def test_a_board_that_powershell_has_saved_reads_as_it_was_printed(command, tmp_path):
    printed = command("board", "Pi5").stdout
    (tmp_path / "mine.toml").write_text(printed, "utf-16", newline="\r\n")
    assert "Pi 5" in printed and command("board", "mine.toml").stdout == printed
