"""Lists of operators, as people save a tracker."""

from autoreg.paddle.trackers.listing import Item, Listing
from autoreg.paddle.trackers.reader import read_tracker

__all__ = ["Item", "Listing", "read_tracker"]
