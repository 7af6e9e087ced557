"""Lists of operators, as people save a tracker."""

from autoreg.trackers.decoding import MAX_BYTES
from autoreg.trackers.listing import Item, Listing
from autoreg.trackers.reader import read_tracker

__all__ = ["MAX_BYTES", "Item", "Listing", "read_tracker"]
