"""What has been learned of a checkout's InferMeta functions, which all backends share."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

from autoreg.infer.runtime.world import World

_Result = TypeVar("_Result")


def remembered(world: World, key: Hashable, action: Callable[[], _Result]) -> _Result:
    """The result of `action`, once per key. Whoever reuses it rests on the files that it read."""
    memory = _memory(world)
    if key not in memory:
        outer, world.consulted = world.consulted, set()
        try:
            memory[key] = action(), world.consulted
        finally:
            outer |= world.consulted
            world.consulted = outer
    result: _Result = memory[key][0]
    world.consulted |= memory[key][1]
    return result


@lru_cache(maxsize=3)
def _memory(world: World) -> dict[Hashable, tuple[Any, set[str]]]:
    return {}
