"""One fork server for many runs, since starting it takes longer than most tests' matches."""

from outbid.tournament.workers.launchers import Launcher


class SharingLauncher(Launcher):
    """Starts processes on another's server. Closing it ends them, and leaves the server."""

    def __init__(self, server):
        self.folder, self._server, self._started = server.folder, server, []

    def start(self, preload=()):
        self._started.append(process := self._server.start(preload))
        return process

    def close(self):
        for process in self._started:
            process.close()
        (self.folder / "calls").unlink(missing_ok=True)  # A check's count of calls
