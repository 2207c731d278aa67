"""Shortest addition chains, for Itoh-Tsujii inversion."""

from collections.abc import Iterator
from functools import cache
from itertools import count, islice

Chain = tuple[int, ...]
MOST = 200  # chains to choose among


@cache
def shortest_chains(n: int) -> list[Chain]:
    """Some of the shortest chains from 1 to n in which each term extends the one before.

    Below 12,509 no other kind of chain is shorter (Knuth, volume 2, section 4.6.3).
    """
    searches = (list(islice(_extend((1,), n, steps), MOST)) for steps in count(n.bit_length() - 1))
    return next(filter(None, searches))


def _extend(chain: Chain, n: int, steps: int) -> Iterator[Chain]:
    last = chain[-1]
    if steps == 0 or last << steps == n:
        if last << steps == n:
            yield chain + tuple(last << i for i in range(1, steps + 1))
        return
    # Some step is no doubling, and such a step adds at most the term before the last.
    if steps > 1 and (last + max(chain[-2:][0], last // 2)) << steps - 1 < n:
        return
    for term in reversed(chain):
        if (last + term) << steps - 1 < n:
            break
        if last + term <= n:
            yield from _extend((*chain, last + term), n, steps - 1)
