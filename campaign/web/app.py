"""The Flask application: the guards that every request passes, and the pages behind them."""

from contextlib import ExitStack
from typing import Any
from urllib.parse import quote, unquote

from flask import Flask, abort, g, make_response, redirect, render_template, request
from jinja2 import StrictUndefined
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from campaign import limits
from campaign.document import number, odds
from campaign.domain import windows
from campaign.domain.titles import origin_title, strategy_title
from campaign.errors import CampaignError
from campaign.remedies import capitalised
from campaign.report import words
from campaign.tables import cell_text
from campaign.version import VERSION
from campaign.web import access, formulation, wording
from campaign.web.forms import Form, take_pressed, tidy_name
from campaign.web.pages import (
    analyses,
    history,
    home,
    instruments,
    models,
    new_campaign,
    old_sheet,
    queue,
    run,
    runs,
    setup,
    sheets,
    starting,
    transfer,
)
from campaign.web.services.strips import interval_texts
from campaign.web.services.visitors import Visitor, acting_as
from campaign.web.sessions import SESSION_S
from campaign.web.site import Site, site, this_page, this_path, visitor

UPLOAD_BYTES = limits.ATTACHMENT_BYTES
FORM_BYTES = 5_000_000
NAME_COOKIE, YEAR_S = "campaign-name", 365 * 24 * 3600
CAMPAIGN_PAGES = (queue, run, runs, sheets, instruments, models, transfer, history, setup)


def _plain(text: str, status: int) -> Response:
    return Response(text, status, mimetype="text/plain")


def _with_cookie(response: Response, name: str, value: str, life_s: int) -> Response:
    # Lax, because a QR code opens its run from another app.
    response.set_cookie(name, value, max_age=life_s, httponly=True, samesite="Lax")
    return response


def _session_and_client() -> tuple[str, str]:
    return request.cookies.get(site().access.sessions.cookie, ""), request.remote_addr or ""


def _sign_out() -> Response:
    """End the visitor's session, and forget their name."""
    sessions, response = site().access.sessions, redirect("/", 303)
    sessions.end(*_session_and_client())
    response.delete_cookie(sessions.cookie)
    response.delete_cookie(NAME_COOKIE)
    return response


def _check_access() -> Response | None:
    """Answer with a refusal, or swap a link's token for a session; None lets a request in."""
    rules = site().access
    if not rules.answers_to(request.headers.get("Host", "")):
        return _plain("This page is not served under that name. Use the link that it printed.", 403)
    if request.method not in ("GET", "HEAD") and access.is_cross_site(request):
        return _plain("Another site sent this form, so it was refused.", 403)
    if request.endpoint == "static":
        return None
    offered = request.args.get("token", "").strip().rpartition("token=")[2]
    sessions, (session, client) = rules.sessions, _session_and_client()
    if request.method in ("GET", "HEAD") and sessions.accepts_token(offered):
        sessions.end(session, client)  # or signing out would leave the earlier one open
        onward = redirect(this_page(), 303)
        return _with_cookie(onward, sessions.cookie, sessions.begin(client), SESSION_S)
    if not sessions.admits(session, client):
        return make_response(render_template("locked.html", is_wrong=bool(offered)), 403)
    return None


def _identify() -> None:
    """Put the request's visitor, campaign and notice into `g`."""
    if request.endpoint == "static":
        return
    g.visitor = Visitor(tidy_name(unquote(request.cookies.get(NAME_COOKIE, ""))))
    g.stack = ExitStack()
    g.stack.enter_context(acting_as(visitor()))
    if name := tidy_name(request.form.get("who", "")):
        visitor().name = g.new_name = name
    if "campaign" in g:
        try:
            g.lab = site().workspace.campaign(g.campaign)
        except CampaignError as error:
            abort(404, error.message)
    g.notice = site().notices.pop(request.args.get("said"))


def _add_headers(response: Response) -> Response:
    for header, value in access.HEADERS.items():
        response.headers.setdefault(header, value)
    return (
        _with_cookie(response, NAME_COOKIE, quote(g.new_name), YEAR_S)
        if "new_name" in g
        else response
    )


def _release(_: BaseException | None) -> None:
    if "stack" in g:
        g.stack.close()


def _take_campaign(_: str | None, values: dict[str, Any] | None) -> None:
    """Move the campaign's name from the address into `g`, so that no view need take it."""
    if values and "campaign" in values:
        g.campaign = values.pop("campaign")


def _add_campaign(endpoint: str, values: dict[str, Any]) -> None:
    """Have `url_for` fill in the current campaign's name."""
    if "campaign" in g and endpoint.partition(".")[0] in (m.pages.name for m in CAMPAIGN_PAGES):
        values.setdefault("campaign", g.campaign)


def _refusal_page(error: CampaignError) -> tuple[str, int]:
    return render_template("error.html", title="This needs mending first", text=error.message), 422


def _error_page(error: HTTPException) -> tuple[str, int]:
    title, text = error.name.capitalize(), error.description
    if isinstance(error, RequestEntityTooLarge):
        title = "That is too large"
        text = f"Uploads are limited to {UPLOAD_BYTES // 10**6} MB at a time. Nothing was saved."
    elif error.code == 500:
        title = "Something went wrong"
        text = "This is a fault in campaign. The window that runs it has the details."
    return render_template("error.html", title=title, text=text), error.code or 500


def create_app(shared: Site) -> Flask:
    """Make the WSGI application that serves a Site."""
    app = Flask("campaign.web")
    app.extensions["campaign"] = shared
    app.config.update(MAX_CONTENT_LENGTH=UPLOAD_BYTES, MAX_FORM_MEMORY_SIZE=FORM_BYTES)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.template_class = wording.Page
    app.jinja_env.globals.update(
        Form=Form,
        this_page=this_page,
        this_path=this_path,
        words=words,
        windows=windows,
        formulation=formulation,
        version=VERSION,
        upload_mb=UPLOAD_BYTES // 10**6,
    )
    app.jinja_env.filters.update(
        number=number,
        odds=odds,
        interval_texts=interval_texts,
        capitalised=capitalised,
        origin_title=origin_title,
        strategy_title=strategy_title,
        plain=cell_text,
        worded=wording.worded,
        without_paths=wording.without_paths,
        kind=lambda block: type(block).__name__,
    )
    app.url_value_preprocessor(_take_campaign)
    app.url_defaults(_add_campaign)
    app.before_request(_check_access)
    app.before_request(take_pressed)
    app.before_request(_identify)
    app.after_request(_add_headers)
    app.teardown_request(_release)
    app.register_error_handler(CampaignError, _refusal_page)
    app.register_error_handler(HTTPException, _error_page)
    app.add_url_rule("/sign-out", "sign_out", _sign_out, methods=["POST"])
    for module in (home, starting, new_campaign, old_sheet, analyses):
        app.register_blueprint(module.pages)
    for module in CAMPAIGN_PAGES:
        app.register_blueprint(module.pages, url_prefix="/c/<campaign>")
    return app
