import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ("scenarios", "agents", "tournament", "leaderboards")


def test_the_wheel_holds_every_module_and_data_file_under_outbid(tmp_path):
    source = tmp_path / "source"
    # Without the links in outbid/, as in a clone on a system that has none.
    unwanted = shutil.ignore_patterns("__pycache__", ".*", "vega.js.gz", *LAYERS)
    for folder in ("outbid", *LAYERS):
        shutil.copytree(ROOT / folder, source / folder, ignore=unwanted)
    files = [file.relative_to(source) for file in source.rglob("*") if file.is_file()]
    files = [file for file in files if file.parent != Path("leaderboards/published")]
    expected = {f"outbid/{file.as_posix().removeprefix('outbid/')}" for file in files}
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, source)

    # This builds the wheel from the sdist, so it checks both.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected | {
            "outbid/leaderboards/report/vega.js.gz"
        }
