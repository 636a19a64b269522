"""Search."""

from typing import Annotated

from litestar import Response, Router, get
from litestar.params import QueryParameter

from topicwire.api.common import PAGE, Count, End, Limit, Request, Start, page, service_of, time_of
from topicwire.results import Results, SearchOptions


@get("/search", summary="The articles that match, grouped by topic and story")
async def search(
    request: Request,
    q: Annotated[str, QueryParameter(description='Words, "phrases", names and noun groups; OR; -word.')] = "",
    name: Annotated[str, QueryParameter(description="Only articles that hold this name or an alias of it.")] = "",
    source: str = "",
    start: Start = "",
    end: End = "",
    latest: Annotated[bool, QueryParameter(description="The latest first, in place of the best.")] = False,
    synonyms: Annotated[bool, QueryParameter(description="Use them even if the words themselves are found.")] = False,
    limit: Limit = PAGE,
    offset: Count = 0,
) -> Response[Results]:
    """Marks are pairs of offsets, in code points, into the text beside them."""
    options = SearchOptions(
        name=name,
        source=source,
        start=time_of("start", start),
        end=time_of("end", end),
        latest=latest,
        synonyms=synonyms,
        offset=offset,
    )
    results = await service_of(request).searching.search(q, limit, options)
    return page(request, results, offset + limit < results.total, offset=offset + limit)


ROUTER = Router("/api", tags=["News"], route_handlers=[search])
