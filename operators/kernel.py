"""The one way in which we compile a loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use. Numba keeps the result beside the source or, if that is read-only, in the user's cache."""
    return cast(Function, numba.njit(cache=True)(function))


def inlined(function: Function) -> Function:
    """For a step of an inner loop that takes arrays: a call would cost more than the step, in counting references."""
    return cast(Function, numba.njit(cache=True, inline="always")(function))
