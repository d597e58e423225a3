"""A referee's process, which holds a plan and runs what its supervisor sends."""

import dataclasses
import pickle
import traceback
from pathlib import Path

from ...agents import FaultError, RunStoppedError
from ...scenarios import InputError
from ..software import deciding_play
from . import child
from .channel import Channel
from .placement import Placement
from .protocol import Trust


def serve(
    channel: Channel, heartbeat: Path, context: child.Context, source: dict[str, str]
) -> None:
    """Answer each `(plan, function, arguments)` with `function(plan, *arguments)`, and with what
    its agents read. The plan is pickled, and None if it is the last one again."""
    context.apply()
    child.share_heartbeat(heartbeat)
    placement, plan = Placement(Trust(context, heartbeat)), None
    channel.send(b"")
    while True:
        request = channel.receive()
        try:
            if source != deciding_play():
                raise InputError(
                    "a worker's copy of Outbid differs from the one that this program has loaded. "
                    "After editing Outbid, start Python again; on a cluster, install the same one"
                )
            pickled, function, arguments = pickle.loads(request)
            if pickled:
                plan = dataclasses.replace(pickle.loads(pickled), place=placement.place)
            message = pickle.dumps((function(plan, *arguments), placement.take_inputs()))
        except (FaultError, InputError, RunStoppedError) as error:
            message = pickle.dumps((error, {}))
        except Exception:
            message = pickle.dumps((RuntimeError(traceback.format_exc()), {}))
        channel.send(message)
