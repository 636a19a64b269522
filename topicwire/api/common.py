"""What the routes share: the service, the caller's standing, and paging."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

import litestar
from litestar import Response
from litestar.datastructures import State
from litestar.exceptions import HTTPException
from litestar.params import QueryParameter

from topicwire.api.guard import Role
from topicwire.live.service import Service

Row = TypeVar("Row")
Request = litestar.Request[Any, Any, State]

PAGE = 20
LARGEST_PAGE = 200
Limit = Annotated[int, QueryParameter(ge=1, le=LARGEST_PAGE, description="The most on one page.")]
Count = Annotated[int, QueryParameter(ge=0, le=2**53)]


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def is_operator(request: Request) -> bool:
    return request.state.role is Role.OPERATOR


def page(request: Request, rows: Sequence[Row], limit: int, **following: object) -> Response[list[Row]]:
    """A full page links to the next, which differs from it in the `following` parameters."""
    if len(rows) < limit:
        return Response(list(rows))
    kept = [(name, value) for name, value in request.query_params.multi_items() if name not in following]
    link = f'<{request.url.path}?{urlencode([*kept, *following.items()])}>; rel="next"'
    return Response(list(rows), headers={"Link": link})


async def body_of(request: Request) -> bytes:
    try:
        return await request.body()
    except HTTPException as error:
        if error.status_code == 413:
            error.detail = f"The request is larger than the limit of {service_of(request).settings.max_body_mb:g} MB."
        raise
