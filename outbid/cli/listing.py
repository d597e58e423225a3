"""`outbid list`."""

import inspect


def list_all() -> None:
    """Describe the agents and the presets."""
    import rich.console
    from rich.table import Table
    from rich.text import Text

    from ..agents import BUILT_INS
    from ..tournament import presets

    agents = Table("Agent", "", box=None, pad_edge=False)
    for name, agent in BUILT_INS.items():
        summary = " ".join((inspect.getdoc(agent) or "").split("\n\n")[0].split())
        settings = ", ".join(
            key if field.is_required() else f"{key} = {field.default}"
            for key, field in agent.model_fields.items()
            if key != "name"
        )
        agents.add_row(name, Text(summary).append(f"\n{settings}", "dim"))
    files = Table("Preset", "", box=None, pad_edge=False)
    for name, file in presets().items():
        files.add_row(name, Text(file.read_text("utf-8").splitlines()[0].removeprefix("# ")))
    rich.console.Console().print(agents, "", files)
