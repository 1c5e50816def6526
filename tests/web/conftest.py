import logging
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from jinja2 import FileSystemBytecodeCache
from werkzeug.serving import make_server

from campaign.web.access import Access
from campaign.web.app import create_app
from campaign.web.services.uploads import Uploads
from campaign.web.services.workspace import Workspace
from campaign.web.sessions import Sessions
from campaign.web.site import Site
from tests.lab import example, write, write_csv
from tests.web.visitor import Visitor


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    """Compiling them for each test's server would take longer than most tests."""
    return FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))


@pytest.fixture
def start(tmp_path, compiled_templates):
    """Each call serves the test's folder afresh, in this process, and returns the link."""
    servers = []
    logging.getLogger("werkzeug").setLevel(logging.ERROR)

    def started():
        sessions = Sessions(tmp_path, "127.0.0.1")
        site = Site(Workspace(tmp_path), Uploads(), Access("127.0.0.1", sessions), 0)
        (app := create_app(site)).jinja_env.bytecode_cache = compiled_templates
        servers.append(server := make_server("127.0.0.1", 0, app, threaded=True))
        site.port = server.port
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return f"{site.origin}/?token={sessions.token()}"

    yield started
    for server in servers:
        server.shutdown()


@pytest.fixture
def link(start):
    return start()


@pytest.fixture
def ana(link):
    return Visitor(link, "Ana")


@pytest.fixture
def ben(link):
    return Visitor(link, "Ben")


@pytest.fixture
def adhesive():
    """The example, with two runs waiting."""
    lab = example("epoxy_adhesive")
    lab.next(2)
    return lab


@pytest.fixture
def blends():
    """Twelve simulated results, in which tg rises with a."""
    lab = write(
        "space: {kind: mixture, components: {a: {price: 9}, b: {price: 3}, c: {price: 1}}}\n"
        "bench: {min_dose_g: 0.5}\noutcomes: [tg]\ngoal: {tg: max}\n"
    )
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.ones(3), 12)
    tg = (shares @ [150, 100, 60] + rng.normal(0, 0.5, 12)).round(1)
    lab.import_table(write_csv("old.csv", [*"abc", "tg"], np.c_[shares, tg]))
    Path("old.csv").unlink()
    return lab
