"""Time some features alone: `python -m benchmarks.features sweep "in a city"`."""

import sys

from . import compare

for row in compare(*sys.argv[1:]):
    print(row, flush=True)
