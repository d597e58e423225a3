"""Recording what trusted agents read in this process, as a build tool does.

Python's audit hooks tell of files, folders, databases, connections and other programs. Imports,
`os.stat` and the environment are watched where they are called.
"""

import collections
import contextlib
import functools
import importlib.util
import os
import sys
import threading
import types
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ...agents.plugins.installed import is_installed, within_site
from ...agents.plugins.plugin import Plugin
from ...core.cache import cache_folder
from ...scenarios.compiled.heartbeat import ACTIVE_SEAT, HEARTBEAT
from ..inputs import (
    REWRITTEN,
    SERVER,
    SHELL,
    Input,
    Inputs,
    Kind,
    current,
    file_digest,
    folder_of,
    listing_digest,
    merged,
    portable,
)
from .child import Context

_CODE = (".py", ".so", ".pyd")
_PROGRAMS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork")
_RUNS_PROGRAM = Input("unknown", "it runs another program, whose inputs can't be seen")


class _Listed(str):
    """A variable's name, as a library that looks through the whole environment is given it."""


class Recorder:
    """The inputs of each agent that has played in this process.

    What an agent reads as it is loaded counts for all entrants with its code, since it may stay
    loaded. An imported module's file counts for all, since only the first import reads it.

    Attributes:
        seats: The plug-in in each seat of the present match.
    """

    def __init__(self, context: Context, private: Path) -> None:
        """Nothing in the folder `private` is an input."""
        self.seats: dict[int, Plugin] = {}
        self._context, self._loading, self._busy = context, False, threading.local()
        self._ignored = (
            "/proc/",
            "/sys/",
            "/dev/",
            *(f"{each}{os.sep}" for each in (private, cache_folder())),
        )
        self._read: dict[str, Inputs] = collections.defaultdict(dict)
        self._made: set[str] = set()
        """The files and folders that agents have created or emptied in this match."""
        self._written, self._opened = set[str](), set[str]()
        self._databases: dict[str, str] = {}
        self._handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "os.mkdir": lambda path, *_: self._write(path, whole=not Path(path).exists()),
            "os.remove": lambda path, folder: self._write(path if folder == -1 else None),
            "os.rename": lambda old, new, *_: self._write(new, whole=True),
            "sqlite3.connect": self._database,
            "ctypes.dlopen": self._open_library,
            "import": lambda name, file, *_: self._open_library(file),
            "socket.connect": lambda *_: self._note(SERVER, ""),
            "socket.sendto": lambda *_: self._note(SERVER, ""),
            **dict.fromkeys(_PROGRAMS, self._program),
        }

    def install(self) -> None:
        handlers, observe = self._handlers, self._observe

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                observe(handlers[event], *arguments)

        sys.addaudithook(audit)
        sys.meta_path.insert(0, self)
        watched = {"stat": self._stat, "lstat": self._look, "access": self._look}
        for name, handler in (watched | {"readlink": self._link}).items():
            self._watch(name, handler)
        self._watch_environment()

    def begin_match(self, seats: dict[int, Plugin]) -> None:
        self.seats, self._made = seats, set()

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        self._loading = True
        try:
            yield
        finally:
            self._loading = False

    def inputs_of(self, plugin: Plugin) -> Inputs:
        found: Inputs = {}
        for owner in ("", plugin.source.digest, f" {plugin.name}"):
            named = {
                Input(kind, portable(name, folder_of(plugin))): digest
                for (kind, name), digest in self._read[owner].items()
            }
            found |= merged(found, named)
        return found

    def _observe(self, handler: Callable[..., None], *arguments: Any) -> None:
        """Handle something that was done while an agent's code was running."""
        if self._active() and not getattr(self._busy, "now", False):
            self._busy.now = True
            try:
                with contextlib.suppress(TypeError, ValueError):  # The call itself will say why.
                    handler(*arguments)
            finally:
                self._busy.now = False

    def _active(self) -> Plugin | None:
        return self.seats.get(HEARTBEAT.words.item(ACTIVE_SEAT) - 1)

    def _note(self, each: Input, digest: str, for_all: bool = False) -> None:
        if plugin := self._active():
            owner = "" if for_all else plugin.source.digest if self._loading else f" {plugin.name}"
            self._read[owner] |= merged(self._read[owner], {each: digest})

    def _note_current(self, kind: Kind, name: str) -> None:
        if plugin := self._active():
            each, context = Input(kind, name), self._context
            folder = folder_of(plugin)
            self._note(each, current(each, folder, context.variables, context.path))

    def _name(self, path: Any) -> str | None:
        """A path as an input: whole, unless it was given relative to the caller's directory."""
        if path is None or isinstance(path, int):
            return None
        given = os.fsdecode(path)
        whole = os.path.abspath(given)  # noqa: PTH100
        if whole.startswith(self._ignored) or (is_installed(whole) and within_site(whole) is None):
            return None
        is_relative = not os.path.isabs(given) and os.getcwd() == self._context.directory  # noqa: PTH109, PTH117
        name = os.path.normpath(given) if is_relative else whole
        is_made = self._made and not self._made.isdisjoint(map(str, (name, *Path(name).parents)))
        return None if is_made else name

    def _note_file(self, name: str, is_code: bool = False) -> None:
        if (installed := within_site(name)) is not None:
            self._note(Input("installed", installed), file_digest(name), for_all=True)
        else:
            self._note(Input("file", name), file_digest(name), for_all=is_code)

    def _open(self, path: Any, mode: str | None, flags: int) -> None:
        if not (name := self._name(path)):
            return
        access, fresh = flags & (os.O_WRONLY | os.O_RDWR), bool(flags & (os.O_TRUNC | os.O_EXCL))
        if access != os.O_WRONLY and not fresh:
            if name.endswith(".pyc") and "__pycache__" in name:
                name = importlib.util.source_from_cache(name)
            self._opened.add(name)
            self._note_file(name, is_code=name.endswith(_CODE))
        if access:
            self._write(path, whole=fresh)

    def _open_library(self, path: Any) -> None:
        if path and os.sep in os.fsdecode(path):
            self._open(path, None, os.O_RDONLY)

    def _write(self, path: Any, whole: bool = False) -> None:
        """A file that an agent read first is its own state. One that it only looked for is not."""
        if not (name := self._name(path)):
            return
        self._written.add(name)
        if whole:
            self._made.add(name)
        for read in self._read.values():
            if read.get(each := Input("file", name), "absent") != "absent" and name in self._opened:
                read[each] = REWRITTEN
            else:
                read.pop(each, None)

    def _look(self, path: Any) -> None:
        """A library in C may go on to read a file that Python only asked after."""
        if (name := self._name(path)) and name not in self._written and not is_installed(name):
            self._note_file(name)

    def _stat(self, path: Any) -> None:
        self._look(path)
        asker = next(each for each in _callers() if each.co_name != "stat")
        wants_time = asker.co_name in ("getmtime", "getctime") or not _is_library(asker.co_filename)
        if wants_time and (name := self._name(path)) and name not in self._written:
            self._note_current("time", name)

    def _link(self, path: Any) -> None:
        if (name := self._name(path)) and not is_installed(name):
            self._note_current("link", name)

    def _list(self, path: Any) -> None:
        name = self._name(path or ".")
        if name and not is_installed(name) and not _is_called_by_import():
            self._note(Input("listing", name), listing_digest(name))

    def _database(self, path: Any) -> None:
        file = os.fsdecode(path)
        file = url2pathname(urlsplit(file).path) if file.startswith("file:") else file
        if file not in ("", ":memory:") and (name := self._name(file)):
            for each in (name, f"{name}-wal"):
                # Writes to a database are not announced, so a change is taken for the agent's own.
                digest = file_digest(each)
                is_same = self._databases.setdefault(each, digest) == digest
                self._note(Input("file", each), digest if is_same else REWRITTEN)

    def _program(self, *_: Any) -> None:
        if _is_called_by_user():  # Libraries run programs to learn about the machine.
            self._note(_RUNS_PROGRAM, "")

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> None:
        """Note where an import looks, since a file may appear there. Others do the finding."""
        if name.partition(".")[0] not in sys.stdlib_module_names:
            self._observe(self._import, name, path)

    def _import(self, name: str, path: Sequence[str] | None) -> None:
        if path is None:
            self._note_current("module", name)
        folder = (plugin := self._active()) and plugin.source.folder
        added = [each for each in sys.path if each not in (*self._context.path, str(folder))]
        for each in added if path is None else path:
            for ending in ("", ".py"):
                self._look(Path(each, name.rpartition(".")[2] + ending))

    def _watch(self, name: str, handler: Callable[[Any], None]) -> None:
        """Watch a function of `os` that has no audit event."""
        usual = getattr(os, name)

        @functools.wraps(usual)
        def watched(path: Any, *arguments: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                self._observe(handler, path)
            return usual(path, *arguments, **options)

        for supporting in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if usual in supporting:
                supporting.add(watched)
        setattr(os, name, watched)

    def _watch_environment(self) -> None:
        kind: Any = type(os.environ)
        get, iterate = kind.__getitem__, kind.__iter__

        def read(environment: Any, name: Any) -> Any:
            if type(name) is not _Listed:
                self._observe(lambda: self._note_current("variable", os.fsdecode(name)))
            return get(environment, name)

        def names(environment: Any) -> Iterator[Any]:
            # urllib looks at every variable, and a new terminal changes some.
            listed, is_own = list(iterate(environment)), _is_called_by_user()
            if is_own:
                self._observe(self._note_current, "variables", "")
            unwatched = (type(each) is str and (each in SHELL or not is_own) for each in listed)
            return (_Listed(k) if skip else k for k, skip in zip(listed, unwatched, strict=True))

        kind.__getitem__, kind.__iter__ = read, names


def _callers() -> Iterator[types.CodeType]:
    """The functions that led here, from the nearest, without the recorder's own."""
    frame: types.FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_filename != __file__:
            yield frame.f_code
        frame = frame.f_back


def _is_library(file: str) -> bool:
    return file.startswith("<frozen") or is_installed(file)


def _is_called_by_import() -> bool:
    return next(_callers()).co_filename.startswith("<frozen importlib")


def _is_called_by_user() -> bool:
    """Whether the caller is no library, past the modules through which anyone would call."""
    passed = ("<frozen", os.__file__, f"{os.sep}subprocess.py", "multiprocessing", "concurrent")
    files = (each.co_filename for each in _callers())
    callers = (f for f in files if not (_is_library(f) and any(each in f for each in passed)))
    return not is_installed(next(callers))
