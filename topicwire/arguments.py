"""What `Reader` and `Client` ask of their arguments alike."""

from collections.abc import Collection, Mapping


def check_options(given: Mapping[str, object], known: type) -> None:
    """Python does not hold `**options` to their TypedDict, and a mistyped filter would pass for a result."""
    if unknown := sorted(given.keys() - known.__annotations__.keys()):
        raise TypeError(f"There is no option {unknown[0]!r}; the options are {', '.join(known.__annotations__)}.")


def several(given: Collection[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
