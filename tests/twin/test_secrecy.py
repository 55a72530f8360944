"""What is kept out of saved results and reports."""

import pytest

from twin.secrecy import without_folders, without_secrets, without_secrets_of


@pytest.mark.parametrize("name", ["password", "pwd", "api_key", "accessKey", "keyId", "APIKEY", "psk", "cookie"])
def test_an_option_that_is_named_like_a_secret_is_hidden(name):
    assert without_secrets({"options": {name: "sesame", "mode": "a"}}) == {"options": {name: "(hidden)", "mode": "a"}}


def test_a_url_that_went_through_a_path_and_lost_a_slash_is_hidden_too():
    assert without_secrets({"options": {"feed": "rtsp:/admin:sesame@barn"}}) == {"options": {"feed": "(hidden)"}}


def test_an_error_that_quotes_a_secret_option_loses_it():
    tree = {"nodes": [{"name": "gate", "detector": {"options": {"login": {"token": "sesame"}}}}]}
    assert without_secrets_of(tree, "gate: 'sesame' was refused") == "gate: '(hidden)' was refused"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("board=/srv/farm/site/pi.toml, sf=7", "board=…/pi.toml, sf=7"),
        ("cannot read /srv/North Farm/My Sites/a.py (gone)", "cannot read …/a.py (gone)"),
        (r"kind=C:\Sites\farm\a.py:A", "kind=…/a.py:A"),
        ("[~/sites/a.py,../../farm/b.py]", "[…/a.py,…/b.py]"),
        *((text, text) for text in ("3 m/s or 2 km/h", "In / Out / Both", "</td></tr>", "runs/a-0.json")),
    ],
)
def test_a_path_keeps_only_the_name_of_its_file(text, shown):
    assert without_folders(text) == shown
