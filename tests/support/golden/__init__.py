"""Values that were found by brute force, without Outbid's code. Each file says what it holds.

In them, s is the stake, b the budget and sigma the spite.
"""

import json
from pathlib import Path


def cases(section):
    return json.loads(Path(__file__).with_name(f"{section}.json").read_bytes())["cases"]
