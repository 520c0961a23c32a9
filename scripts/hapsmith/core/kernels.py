"""Numba kernels: compiled once, kept on disk, and run on the job's threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import overload

from hapsmith.core.code_digest import code_digest

Task = TypeVar("Task")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

prange: Callable[[int], range] = numba.prange


class _Cache(FunctionCache):
    """Numba watches only a kernel's own file, though it compiles in what other files define."""

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        key = super()._index_key(sig, codegen)  # type: ignore[no-untyped-call]
        return *key, code_digest(self._py_func.__module__)


def kernel(
    *, parallel: bool = False, fastmath: bool = False, inline: bool = False
) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk, in a form that keeps the function's type."""

    def compiled(function: Function) -> Function:
        dispatcher: Any = numba.njit(
            nogil=True,
            parallel=parallel,
            fastmath=fastmath,
            forceinline=inline,
            error_model="numpy",
        )(function)
        dispatcher._cache = _Cache(function)
        return cast("Function", dispatcher)

    return compiled


def map_in_threads(function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """On as many threads as Numba may use. Unlike `prange`, it balances uneven tasks."""
    with ThreadPoolExecutor(numba.get_num_threads()) as pool:
        return list(pool.map(function, tasks))


def by_row_type(for_integers: Function, for_floats: Callable[..., Any]) -> Function:
    """A function for use inside kernels, that is one or the other by its first argument's dtype."""

    def either(*arguments: Any) -> Any:
        raise TypeError("It exists only inside kernels.")

    def choose(*arguments: Any) -> Callable[..., Any]:
        chosen = for_floats if isinstance(arguments[0].dtype, numba.types.Float) else for_integers
        return lambda *arguments: chosen(*arguments)

    overload(either, strict=False)(choose)
    return cast("Function", either)
