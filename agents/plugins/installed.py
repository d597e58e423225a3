"""Telling installed software from users' own code."""

import functools
import os
import sys
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path

_SITES = ("site-packages", "dist-packages")
_STANDARD = tuple({sysconfig.get_path(each) + os.sep for each in ("stdlib", "platstdlib")})


@functools.cache
def outbid_folders() -> tuple[Path, ...]:
    """Those that hold Outbid's source. In a clone, four of them lie outside the package."""
    package = Path(str(sys.modules["outbid"].__file__)).parent
    layers = ("scenarios", "agents", "tournament", "leaderboards")
    return package, *(Path(__file__).resolve().parents[2] / name for name in layers)


def within_site(path: str) -> str | None:
    """The path of a file within a folder of installed packages, if it is in one."""
    for site in _SITES:
        _, found, rest = f"{path}{os.sep}".rpartition(f"{os.sep}{site}{os.sep}")
        if found:
            return rest[:-1]
    return None


@functools.lru_cache(maxsize=4_096)
def is_installed(path: str) -> bool:
    """Whether a file or a folder belongs to Python, to Outbid or to an installed package."""
    ours = (f"{each}{os.sep}" for each in outbid_folders())
    return within_site(path) is not None or f"{path}{os.sep}".startswith((*_STANDARD, *ours))


def installed_path() -> list[str]:
    """The part of `sys.path` that holds installed software."""
    return [each for each in sys.path if is_installed(each)]


def is_library(name: str) -> bool:
    """Whether a module of this name is installed."""
    return name in {*sys.stdlib_module_names, "outbid"} or bool(
        PathFinder.find_spec(name, installed_path())
    )
