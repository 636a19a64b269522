"""The feeds that are followed."""

from litestar import Response, Router, delete, get, post

from state.feeds import FeedSpec, FeedView
from stream.feeds.opml import read_opml, write_opml
from topicwire.api.common import Request, body_of, is_operator, service_of


@get("/", summary="The feeds, with their health")
async def list_feeds(request: Request) -> list[FeedView]:
    return await service_of(request).feeds.list()


@post("/", summary="Follow a feed or a site, or change a feed's options")
async def add_feed(request: Request, data: FeedSpec) -> FeedView:
    return await service_of(request).feeds.add(data, is_operator(request))


@delete("/{id:int}", summary="Stop following a feed; its articles stay")
async def remove_feed(request: Request, id: int) -> None:
    await service_of(request).feeds.remove(id)


@get("/opml", summary="The feeds as OPML, with their secrets masked")
async def export_feeds(request: Request) -> Response[bytes]:
    return Response(write_opml(await service_of(request).feeds.list()), media_type="text/x-opml")


@post("/opml", summary="Follow all the feeds of an OPML document")
async def import_feeds(request: Request) -> list[FeedView]:
    return await service_of(request).feeds.add_all(read_opml(await body_of(request)), is_operator(request))


ROUTER = Router(
    "/api/feeds", tags=["Feeds"], route_handlers=[list_feeds, add_feed, remove_feed, export_feeds, import_feeds]
)
