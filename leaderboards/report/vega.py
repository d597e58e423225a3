"""Vega and Vega-Lite as one script, which the report carries so that it works offline."""

import contextlib
import functools
import gzip
import importlib.metadata
import logging
import zlib
from pathlib import Path

from ...core.cache import cache_folder, load, save
from .converter import convert

INSTALLED = Path(__file__).with_name("vega.js.gz")
"""setup.py bundles it, so that a run needs no JavaScript engine."""


@functools.cache
def vega_script() -> str:
    """The installed script or, if that is missing or damaged, a new one. Failing both, nothing."""
    with contextlib.suppress(OSError, EOFError, zlib.error):
        if script := gzip.decompress(INSTALLED.read_bytes()):
            return script.decode()
    file = cache_folder() / f"vega-{importlib.metadata.version('vl-convert-python')}"
    if not (kept := load(file)):
        try:
            save(file, kept := convert("javascript_bundle").encode())
        except OSError:
            logging.getLogger("outbid").warning(
                "The report has no charts. Install Outbid again, without `ulimit -v`, to get them."
            )
            return ""
    return kept.decode()
