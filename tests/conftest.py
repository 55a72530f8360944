import gc
import os
from pathlib import Path

import pytest

gc.set_threshold(50_000)  # as the command does


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets and third-party models."""
    folder = os.environ.get("PTZ_TWIN_DATA")
    if not folder or not Path(folder, "data").is_dir():
        pytest.skip("needs the public data sets: set PTZ_TWIN_DATA to their folder")
    return Path(folder).absolute()


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Baked sites go to a folder of the test run's, which its workers share, and not to the user's cache."""
    own = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PTZ_TWIN_CACHE", str((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache"))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") and os.environ.get("PTZ_TWIN_DATA"):
        report.outcome = "failed"
    return report
