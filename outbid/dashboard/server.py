"""Serve the page, with all that it needs taken from this machine."""

import contextlib
import importlib.metadata
import os
import socket
import sys
import threading
import warnings
import webbrowser

from ..core.errors import InputError, needs_extra
from .menu import Menu
from .model import LiveMatch
from .viewer import Viewers

_SOLARA = {
    "SOLARA_APP": f"{__package__}.page",
    "SOLARA_MODE": "production",  # In any other, the page reports to Solara's makers.
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    "SOLARA_ASSETS_PROXY": "true",
    "SOLARA_ASSETS_CDN": "offline:",  # An asset that isn't installed is never fetched.
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_LOADER": "plain",
    "SOLARA_THEME_TITLE": "Outbid live",
    "SOLARA_KERNEL_CULL_TIMEOUT": "10m",
}


def serve(menu: Menu, host: str, port: int, browse: bool) -> None:
    """Run until Ctrl-C."""
    os.environ.update(_SOLARA)  # Solara reads its settings when it is imported.
    # Solara warns of Mesa's hooks and of cookies in frames, neither of which concerns a viewer.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"solara\.")
    with needs_extra("live"):
        importlib.metadata.distribution("solara-assets")
        import uvicorn

        from . import page
    page.viewers = Viewers(menu)
    with _listen(host, port) as listener:
        # Compile now, so that the page opens at once.
        rehearsal = LiveMatch(menu)
        rehearsal.close()
        config = uvicorn.Config(
            "solara.server.starlette:app", log_level="warning", timeout_graceful_shutdown=2
        )
        config.load()
        name, port = listener.getsockname()[:2]
        address = f"http://{f'[{name}]' if ':' in name else name}:{port}"
        print(f"The dashboard is at {address} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        if browse:
            # A browser in the terminal keeps this call waiting, and it needs the server running.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # To a socket, that would mean every address.
        raise InputError("--host is empty; give an address, such as 127.0.0.1")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"can't listen on {host}, port {port}: {cause}; try another --port or --host"
        ) from None
