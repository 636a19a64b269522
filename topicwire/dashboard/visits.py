"""How far a browser had read when its reader last looked. It is kept in a cookie, and not on the server."""

import re
import time
from typing import NamedTuple

from litestar.datastructures import Cookie

from topicwire.api.common import Request, service_of
from topicwire.api.sessions import cookie_name

AWAY_SECONDS = 30 * 60  # a pause this long ends a visit
KEPT_SECONDS = 365 * 86_400


class Visit(NamedTuple):
    since: int | None  # the last alert of the visit before; None on a first one
    latest: int  # the log's last alert now


def visit_of(request: Request) -> Visit:
    latest = service_of(request).engine.last_alert
    kept = re.fullmatch(r"(\d{0,18})\.(\d{1,18})\.(\d{1,18})", request.cookies.get(_name(request), ""), re.ASCII)
    if not kept or int(kept[2]) > latest:  # or it was another store's
        return Visit(None, latest)
    since = kept[2] if time.time() - int(kept[3]) > AWAY_SECONDS else kept[1]
    return Visit(int(since) if since else None, latest)


def remembered(request: Request, visit: Visit) -> Cookie:
    value = f"{'' if visit.since is None else visit.since}.{visit.latest}.{time.time():.0f}"
    return Cookie(_name(request), value=value, max_age=KEPT_SECONDS, httponly=True, samesite="lax")


def _name(request: Request) -> str:
    return cookie_name("looked", request.headers.get("host", ""))
