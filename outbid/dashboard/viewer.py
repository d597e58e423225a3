"""What one browser has open: its settings, its match, and whether that is playing."""

import collections

from ..scenarios import InputError
from .menu import Menu
from .model import LiveMatch

_MOST_VIEWERS = 16


class _PageMatch(LiveMatch):
    """Solara handles a tab's clicks one at a time, so a long step must not keep Reset waiting."""

    step_wait = 0.5


class Viewer:
    """It outlasts the page, so a reload loses nothing.

    Attributes:
        values: The fields, as typed.
        mistake: Why they can't be played, if the last Reset found that.
    """

    def __init__(self, menu: Menu) -> None:
        self.menu, self.values = menu, menu.defaults()
        self.match, self.is_playing, self.mistake = _PageMatch(menu), False, ""

    def reset(self) -> None:
        """Start a new match or, if a field is wrong, keep the old one."""
        self.is_playing = False
        try:
            self.menu.plan(self.values)
        except InputError as error:
            self.mistake = str(error)
            return
        self.match.close()
        self.match, self.mistake = _PageMatch(self.menu, **self.values), ""


class Viewers:
    """The latest browsers' viewers, by their sessions."""

    def __init__(self, menu: Menu) -> None:
        self._menu, self._viewers = menu, collections.OrderedDict[str, Viewer]()

    def of(self, session: str) -> Viewer:
        viewer = self._viewers[session] = self._viewers.get(session) or Viewer(self._menu)
        self._viewers.move_to_end(session)
        while len(self._viewers) > _MOST_VIEWERS:
            self._viewers.popitem(last=False)[1].match.close()
        return viewer
