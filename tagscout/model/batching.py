"""Groups items of different sizes into batches of a similar total size."""

from collections.abc import Callable, Iterable, Iterator


def batch_by_size[Item](items: Iterable[Item], get_size: Callable[[Item], int], min_size: int) -> Iterator[list[Item]]:
    """Yield `items` in order, ending each batch as soon as its total size reaches `min_size`."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + get_size(item)) >= min_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
