"""The one build step: bundling the report's charting library. The rest is in pyproject.toml."""

import gzip
import subprocess
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

BUNDLE = "import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())"


class BuildWithVega(build_py):
    def run(self):
        super().run()
        # In a process of its own, since it aborts under `ulimit -v`. A run then tries again.
        bundled = subprocess.run([sys.executable, "-c", BUNDLE], capture_output=True)
        if not bundled.returncode:
            root = Path() if self.editable_mode else Path(self.build_lib, "outbid")
            script = gzip.compress(bundled.stdout, mtime=0)
            (root / "leaderboards/report/vega.js.gz").write_bytes(script)


setup(cmdclass={"build_py": BuildWithVega})
