"""The folder in which Outbid keeps what it builds once."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("OUTBID_CACHE") or platformdirs.user_cache_dir("outbid"))
