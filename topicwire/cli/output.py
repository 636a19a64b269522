"""Writing to the terminal. Whatever an article says stays text: no markup, no escape codes."""

import re
import sys
from collections.abc import Iterable
from functools import cache

import msgspec
from rich.console import Console
from rich.text import Text

PIPED_WIDTH = 160
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
_JSON_CONTROLS = re.compile(rb"\x7f|\xc2[\x80-\x9f]")  # JSON allows these, but terminals obey them


@cache
def console(stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    return Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else PIPED_WIDTH
    )


def text(value: object, style: str = "") -> Text:
    return Text(_CONTROLS.sub(" ", str(value)), style)


def say(message: str, style: str = "") -> None:
    console().print(text(message, style), soft_wrap=True)


def complain(message: str) -> None:
    console(stderr=True).print(text(message), soft_wrap=True)


def print_json(records: Iterable[object]) -> None:
    encode, write = msgspec.json.Encoder().encode, sys.stdout.buffer.write
    for record in records:
        write(_JSON_CONTROLS.sub(lambda found: b"\\u%04x" % found[0][-1], encode(record)) + b"\n")
    sys.stdout.buffer.flush()
