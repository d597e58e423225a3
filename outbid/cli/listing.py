"""`outbid list`."""

import inspect
import json


def list_all() -> None:
    """Describe the agents and the presets."""
    import rich.console
    from rich.table import Table
    from rich.text import Text

    from ..agents import BUILT_INS
    from ..agents.registry import installed_agents
    from ..tournament import presets

    agents = Table("Agent", "", box=None, pad_edge=False)
    for name, agent in BUILT_INS.items():
        summary = " ".join((inspect.getdoc(agent) or "").split("\n\n")[0].split())
        settings = ", ".join(
            # JSON writes strings, numbers and truth values as TOML does. TOML has no None.
            key
            if field.is_required() or field.default is None
            else f"{key} = {json.dumps(field.default)}"
            for key, field in agent.model_fields.items()
            if key != "name"
        )
        agents.add_row(name, Text(summary).append(f"\n{settings}", "dim"))
    for name, reference in sorted(installed_agents().items()):
        agents.add_row(Text(name), Text(reference.removesuffix(":")))
    files = Table("Preset", "", box=None, pad_edge=False)
    for name, file in presets().items():
        files.add_row(name, Text(file.read_text("utf-8").splitlines()[0].removeprefix("# ")))
    rich.console.Console().print(agents, "", files)
