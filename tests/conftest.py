import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import vmmr
from tests.project import Project

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=2, help="moments at which a run is killed")


@pytest.fixture(scope="session")
def shared():
    """The real photos, which are not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs the real photos in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A project after its first run. Tests only read it."""
    project = Project.drawn(tmp_path_factory.mktemp("trained"))
    project.first = project.train()
    return project


@pytest.fixture(scope="session")
def model(trained):
    return vmmr.load(trained.model)


@pytest.fixture
def project(trained, tmp_path):
    """A copy of it to change, in a folder whose name needs quoting."""
    return trained.copy(tmp_path / "my gate's (é)")


@pytest.fixture
def untrained(tmp_path):
    return Project.drawn(tmp_path / "new")


@pytest.fixture
def open_page():
    """Opens a page in Debian's Chromium. It must raise no error and load nothing else."""
    from playwright.sync_api import sync_playwright

    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def opened(url, width):
            page, own = browser.new_page(viewport={"width": width, "height": 800}), (url, "blob:")
            page.on("pageerror", faults.append)
            page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
            page.goto(url)
            return page

        yield opened
    assert not faults
