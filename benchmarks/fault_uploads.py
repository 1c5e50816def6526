"""Each upload form of the bench page, filled in through Flask's test client. No port is opened."""

from email.message import Message
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from campaign.web.access import Access
from campaign.web.app import create_app
from campaign.web.services.uploads import Uploads
from campaign.web.services.workspace import Workspace
from campaign.web.sessions import Sessions
from campaign.web.site import Site
from fault_inputs import (
    FORMULATIONS,
    MATERIALS,
    MIXTURE,
    PARTS,
    Fault,
    Reader,
    check_ledgers,
    check_message,
    exports,
    folder,
    ledgers,
)
from tests.web.visitor import Page, Visitor


class InProcessVisitor(Visitor):
    """The tests' browser without scripts, on a fresh page that serves the working folder."""

    app = None

    def __init__(self):
        sessions = Sessions(Path.cwd(), "127.0.0.1")
        site = Site(Workspace(Path.cwd()), Uploads(), Access("127.0.0.1", sessions), 0)
        # One application serves all trials, so that its templates are compiled only once.
        app = InProcessVisitor.app = InProcessVisitor.app or create_app(site)
        app.extensions["campaign"], app.config["PROPAGATE_EXCEPTIONS"] = site, True
        self.client, self.name = app.test_client(), "Ana"
        self.client.get(f"/?token={sessions.token()}")

    def request(self, method, url, body=None, headers=None):
        """The page that answers one request."""
        response = self.client.open(url, method=method, data=body, headers=headers)
        received = Message()
        for name, value in response.headers:
            received[name] = value
        answer = SimpleNamespace(
            status=response.status_code, headers=received, read=response.get_data
        )
        page = Page(url, answer)
        if page.status >= 500:
            raise Fault(f"status {page.status} from {url}")
        check_message(page.text)
        return page


def uploading(url, form, field, target, *confirmations, fields=None):
    """A `use` that uploads `target`, and then sends each of the forms that follow as it stands."""

    def use():
        before, visitor = ledgers(), InProcessVisitor()
        chosen = {field: [(target, Path(target).read_bytes())], **(fields or {})}
        page = visitor.send(url, form, chosen)
        is_read = not _is_refusal(page)
        for name in confirmations:
            is_read = is_read and name in page.forms
            if is_read:
                is_import = "do" in page.forms[name].offered and name == "import"
                page = visitor.send(page, name, {"do": "import"} if is_import else {})
                is_read = not _is_refusal(page)
        check_ledgers(before, is_refused=not is_read)
        return is_read

    return use


def _is_refusal(page):
    return page.status >= 400 or any(has.get("role") == "alert" for _, has in page.tags)


def upload_readers():
    """A table to import, a sheet to start from, an instrument's file and an analysis."""
    started = folder({"lab.yaml": MATERIALS + PARTS}, "next lab")
    for target in ("table.csv", "table.xlsx"):
        files = started | {target: FORMULATIONS.encode()}
        use = uploading("/c/lab/data", "upload", "table", target, "import")
        yield Reader("Page: a table to import", target, files, use, 0.5)
        use = uploading("/new", "sheet", "table", target, "roles")
        yield Reader("Page: a sheet to start from", target, files, use, 0.5)
    sweep = exports.table(exports.DMA_HEADER, exports.sweep(np.arange(60.0, 180, 2)))
    scan = exports.dsc_dialects(exports.partly_cured(150))["plain table"]
    files = folder({"lab.yaml": MIXTURE, "dma.csv": sweep, "dsc.csv": scan}, "next lab")
    chosen = {"measurement": "dma"}
    use = uploading("/c/lab/runs/1", "instrument", "files", "dma.csv", "accept", fields=chosen)
    yield Reader("Page: an instrument's export", "dma.csv", files, use, 0.25)
    use = uploading("/analyses/dsc", "analysis", "file.files", "dsc.csv")
    yield Reader("Page: an instrument's export", "dsc.csv", files, use, 0.25)
