"""The routes put together, behind the guard. Every error of the API is `{"status", "detail"}`."""

import logging
from importlib.metadata import version

import msgspec
from litestar import Litestar, Response
from litestar.datastructures import State
from litestar.exceptions import HTTPException
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.types import ASGIApp

from state.errors import NotFoundError, TopicwireError
from stream.loop import CommitError
from topicwire.api import alerts, beats, feeds, health, news, search, subscriptions
from topicwire.api.common import Request
from topicwire.api.guard import Guard, is_page
from topicwire.dashboard import pages, routes
from topicwire.live.service import Service

ROUTERS = [news.ROUTER, search.ROUTER, alerts.ROUTER, feeds.ROUTER, subscriptions.ROUTER, beats.ROUTER, health.ROUTER]
STATUSES = {CommitError: 503, NotFoundError: 404, TopicwireError: 400, msgspec.DecodeError: 400}
log = logging.getLogger(__name__)


def build(service: Service) -> ASGIApp:
    app = Litestar(
        [*ROUTERS, routes.ROUTER],
        state=State({"service": service}),
        exception_handlers={Exception: _explain},
        request_max_body_size=int(service.settings.max_body_mb * 1_000_000),
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "topicwire",
            version("topicwire"),
            path="/api/schema",
            render_plugins=[JsonRenderPlugin()],  # the pages that render it load their scripts from other hosts
            use_handler_docstrings=True,
            components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
            security=[{"token": []}, {}],
        ),
    )
    return Guard(app, service.settings, service.operator_token)


def _explain(request: Request, error: Exception) -> Response[dict[str, object]] | pages.Page:
    status, detail = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), 500), str(error)
    if isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
        if isinstance(error.extra, list):  # the parameters or fields at fault
            detail = " ".join(f"{fault.get('key', 'body')}: {fault.get('message')}." for fault in error.extra)
    elif status == 500:
        log.error("%s %s failed.", request.method, request.scope.get("path_template"), exc_info=error)
        detail = "Something failed in the server; its log says what."
    if is_page(request.scope["path"]):
        return pages.error_page(status, detail)
    return Response({"status": status, "detail": detail}, status_code=status, media_type="application/json")
