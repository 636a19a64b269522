"""What Litestar cannot tell from a route's signature, for the OpenAPI description."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from litestar import Request
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import (
    Components,
    OpenAPIMediaType,
    OpenAPIResponse,
    OpenAPIType,
    Operation,
    RequestBody,
    Schema,
    SecurityScheme,
)

_FIELDS = {"status": {"type": "integer"}, "detail": {"type": "string"}}
_ERROR = {
    "description": "A refusal or a failure, with its cause. `Retry-After` may say when to try again.",
    "content": {"application/json": {"schema": {"type": "object", "properties": _FIELDS, "required": ["detail"]}}},
}


class _WithOurErrors(JsonRenderPlugin):
    """Litestar describes its own form of an error, and only that of status 400."""

    def render(self, request: Request[Any, Any, Any], openapi_schema: dict[str, Any]) -> bytes:
        for path in openapi_schema["paths"].values():
            for operation in path.values():
                successes = {status: reply for status, reply in operation["responses"].items() if status < "400"}
                operation["responses"] = successes | {"4XX": _ERROR, "5XX": _ERROR}
        return super().render(request, openapi_schema)


def taking(examples: dict[str, object]) -> type[Operation]:
    """For a route that reads its body itself: an example for each media type, as text or as a JSON object."""

    @dataclass
    class WithBody(Operation):
        def __post_init__(self) -> None:
            content = {
                media: OpenAPIMediaType(Schema(type=OpenAPIType.STRING if isinstance(one, str) else None), example=one)
                for media, one in examples.items()
            }
            self.request_body = RequestBody(content, required=True)

    return WithBody


def giving(*media_types: str) -> type[Operation]:
    """For a route that answers with text of one of several types."""

    @dataclass
    class WithText(Operation):
        def __post_init__(self) -> None:
            content = {media: OpenAPIMediaType(Schema(type=OpenAPIType.STRING)) for media in media_types}
            self.responses = {"200": OpenAPIResponse("The text.", content=content)}

    return WithText


def description() -> OpenAPIConfig:
    return OpenAPIConfig(
        "topicwire",
        version("topicwire"),
        path="/api/schema",
        render_plugins=[_WithOurErrors()],  # the pages that render it load their scripts from other hosts
        use_handler_docstrings=True,
        components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
        security=[{"token": []}, {}],
    )
