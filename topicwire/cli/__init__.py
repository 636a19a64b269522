"""The command line."""

import gc
import os
import sys

from state.errors import TopicwireError


def main() -> None:
    # No product here is large enough for threads, and idle ones spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # typer would read every package's metadata for them
    gc.set_threshold(300_000, 20, 100)  # records hold no cycles, so frequent collections find nothing
    from topicwire.cli.app import build
    from topicwire.cli.output import complain

    try:
        build(*sys.argv[1:2])(prog_name="topicwire")
    except TopicwireError as error:
        complain(str(error))
        sys.exit(1)
    finally:
        gc.freeze()  # or leaving would walk every record once more
