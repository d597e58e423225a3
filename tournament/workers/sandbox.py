"""Confining a process to a submission's files and the installed software, on Linux.

Landlock says which files it may open, and a seccomp filter which system calls it may make. Neither
can keep it from asking after a file's size and dates, so where the system allows a user namespace,
it also gets a root folder that holds nothing else.
"""

import ctypes
import functools
import os
import struct
import sys
import tempfile
from collections.abc import Iterable
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import NamedTuple

from ...agents.plugins.installed import installed_path, outbid_folders
from ...scenarios import InputError
from ...scenarios.compiled.jit import compiled_folder
from ..software import editable_packages
from .launchers import ONE_THREAD

SCRATCH = "scratch"
SCRATCH_BYTES, SCRATCH_FILES = 64_000_000, 1_000
SEES_NAMES = (
    "This system allows no user namespaces, so a submission that guesses a file's path can learn "
    "its size and dates. It still can't read or change it."
)

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store"),
    *("/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)
_NEW_USER_AND_MOUNTS = 0x10020000
_BIND_WITH_CHILDREN = 0x5000
_MOUNT_SETATTR, _RECURSIVE = 442, 0x8000
_READ_ONLY = struct.pack("4Q", 1, 0, 0, 0), ctypes.c_size_t(32)
_OPEN_FILES = 256


class Support(NamedTuple):
    """What this machine can do."""

    problem: str = ""
    """Why it has no sandbox, if it has none."""
    hides_files: bool = False


_support = Support("it needs Linux")


def prepare() -> None:
    """Find out what the machine allows, by trying it in copies of this process."""
    global _support
    import py_landlock

    try:
        py_landlock.get_abi_version()
        from . import system_calls

        system_calls.allowed()
    except py_landlock.LandlockError:
        _support = Support("the kernel has no Landlock, which came with Linux 5.13")
        return
    except (RuntimeError, OSError):
        _support = Support("libseccomp is not installed")
        return
    readable()
    for hides_files in (True, False):
        _support = Support("", hides_files)
        if not (problem := _try()):
            return
    _support = Support(problem)


def _try() -> str:
    reader, writer = os.pipe()
    with (
        tempfile.TemporaryDirectory(prefix="outbid-") as folder,
        os.fdopen(reader, "rb") as replies,
    ):
        if not (copy := os.fork()):
            try:
                confine(Path(folder), [])
                os.write(writer, b".")
            except BaseException as error:
                os.write(writer, f"the kernel refused it: {error}".encode())
            finally:
                os._exit(0)
        os.close(writer)
        reply = replies.read().decode()
        os.waitpid(copy, 0)
    return "" if reply == "." else reply or "the kernel ended the process that tried it"


def require(private: Iterable[Path] = ()) -> Support:
    """Raises InputError if this machine has no sandbox, or none that could hide these paths."""
    if _support.problem:
        raise InputError(
            f"submissions can't be sandboxed here, since {_support.problem}. "
            "To run them with all your own permissions, give --trust-submissions"
        )
    for path in private:
        for folder in filter(path.is_relative_to, readable()):
            raise InputError(f"submissions can read the software in {folder}, so move {path} out")
    return _support


@functools.cache
def readable() -> tuple[Path, ...]:
    """The installed software."""
    libraries = [Path(each, "lib") for each in (sys.prefix, sys.base_prefix)]
    editable = [path for spec in editable_packages().values() for path in spec.paths]
    paths: tuple[str | Path, ...] = (
        *_SYSTEM,
        *libraries,
        *installed_path(),
        *outbid_folders(),
        *editable,
        compiled_folder(),
    )
    found = {form for each in paths for form in (Path(each), Path(each).resolve())}
    return tuple(sorted(each for each in found if each.exists() and found.isdisjoint(each.parents)))


def confine(folder: Path, own: Iterable[Path]) -> None:
    """Confine this process for good. It may read `own` too, and write only within `folder`."""
    import resource

    from py_landlock import AccessFs, Landlock

    from . import system_calls

    hides_files, paths, scratch = require().hides_files, [*readable(), *own], folder / SCRATCH
    if len(os.listdir("/proc/self/task")) > 1:  # noqa: PTH208
        raise RuntimeError("a second thread would escape the sandbox")
    for descriptor in Path("/proc/self/fd").glob("*"):
        if descriptor.is_socket():  # One of them would ask the fork server for a free process.
            os.dup2(0, int(descriptor.name))
    scratch.mkdir()
    if hides_files:
        _change_root(scratch, [*paths, Path(os.devnull)])
    os.chdir(scratch)
    os.environ.clear()
    os.environ.update(ONE_THREAD, HOME=str(scratch), TMPDIR=str(scratch), USER="submission")
    tempfile.tempdir, sys.path[:] = None, installed_path()
    sys.meta_path.append(_EditableFinder())
    limits = {resource.RLIMIT_FSIZE: SCRATCH_BYTES, resource.RLIMIT_NOFILE: _OPEN_FILES}
    for limit, most in (limits | {resource.RLIMIT_CORE: 0}).items():
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (most if hard < 0 else min(most, hard),) * 2)
    rules = Landlock(strict=False)  # The filter covers what an early Landlock can't.
    for path in paths:
        listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
        rules.add_path_rule(path, access=AccessFs.READ_FILE | listing)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.allow_read_write(scratch).add_path_rule(scratch, access=AccessFs.REFER).apply()
    system_calls.restrict(only_scratch_is_writable=hides_files)


def _change_root(scratch: Path, paths: list[Path]) -> None:
    """Make the root a small disk in memory, on which these paths stand, read-only."""
    user, group = os.getuid(), os.getgid()
    _call("unshare", _NEW_USER_AND_MOUNTS)
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        Path("/proc/self", name).write_text(text)
    limits = f"size={SCRATCH_BYTES},nr_inodes={SCRATCH_FILES + 20 * len(paths)}".encode()
    _call("mount", b"tmpfs", bytes(scratch), b"tmpfs", 0, limits)
    for path in (*paths, scratch):
        inside = scratch / path.relative_to("/")
        (inside if path.is_dir() else inside.parent).mkdir(parents=True, exist_ok=True)
        if not path.is_dir():
            inside.touch()
        if path != scratch:
            _call("mount", bytes(path), bytes(inside), None, _BIND_WITH_CHILDREN, None)
            _call("syscall", _MOUNT_SETATTR, -1, bytes(inside), _RECURSIVE, *_READ_ONLY)
    os.chroot(scratch)


def _call(name: str, *arguments: object) -> None:
    if getattr(_library(), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


class _EditableFinder:
    """Finds packages that are installed for editing, whose projects' folders can't be listed."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return package.spec if (package := editable_packages().get(name)) else None
