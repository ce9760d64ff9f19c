"""A cache for functions that are called for every word or term of a collection."""

from collections.abc import Callable, Hashable


class Memo[K: Hashable, V](dict[K, V]):
    """The results of `function` by its one argument. It is emptied when it has `max_size` entries.

    A hit is one dictionary lookup, whereas `lru_cache` also reorders a linked list.
    """

    def __init__(self, function: Callable[[K], V], max_size: int) -> None:
        self._function, self._max_size = function, max_size

    def __missing__(self, argument: K) -> V:
        if len(self) >= self._max_size:
            self.clear()
        result = self[argument] = self._function(argument)
        return result


def memoize[K: Hashable, V](max_size: int) -> Callable[[Callable[[K], V]], Callable[[K], V]]:
    """Return a decorator that caches a function of one positional argument in a `Memo` of `max_size`."""
    return lambda function: Memo(function, max_size).__getitem__
