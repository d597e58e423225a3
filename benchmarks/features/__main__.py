"""Time some features alone: `python -m benchmarks.features sweep "in a city"`."""

import os
import sys

from .. import CACHE
from . import compare

os.environ["OUTBID_CACHE"] = str(CACHE)
for row in compare(*sys.argv[1:]):
    print(row, flush=True)
