"""Lists of operators, as people save a tracker."""

from autoreg.paddle.trackers.listing import Item, Listing
from autoreg.paddle.trackers.reader import read_tracker
from autoreg.paddle.trackers.saved import MAX_BYTES

__all__ = ["MAX_BYTES", "Item", "Listing", "read_tracker"]
