import pytest

from scenarios.template import write_site_file
from twin import InputError


def test_init_writes_no_toml_under_the_name_of_a_script(tmp_path):
    with pytest.raises(InputError, match=r"name it site\.toml"):
        write_site_file(tmp_path / "site.py")
    assert not list(tmp_path.iterdir())
