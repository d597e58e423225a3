"""What the fork server does once, so that no cell has to."""

import gc

import numpy as np

from ...scenarios import DollarAuction
from . import callbacks, guests, pickling, plugin

for _settings in (DollarAuction, plugin.Plugin, guests.BiddingFunction, guests.ChoosingClass):
    _settings.model_rebuild(force=True)
np.random.default_rng(0)
callbacks.addresses()
pickling.digest(DollarAuction().arm_set().names)
# Each page that the collector touches after a fork must be copied.
gc.freeze()
