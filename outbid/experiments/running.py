"""Running experiments, and keeping what they find in a folder."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd
import rich.console
from rich.text import Text

from ..core.errors import InputError, unknown
from ..leaderboards.files import as_csv, write_text
from . import lower_bound, malicious, mirror_descent, oneill, random_graph, regret, threshold
from .claims import Claim, Outcome
from .shared_setup import Lab

EXPERIMENTS: dict[str, Callable[[Lab], Outcome]] = {
    "oneill": oneill.run,
    "regret": regret.run,
    "lower-bound": lower_bound.run,
    "random-graph": random_graph.run,
    "threshold": threshold.run,
    "malicious": malicious.run,
    "mirror-descent": mirror_descent.run,
}
COLUMNS = ["experiment", *Claim._fields]


def reproduce(
    names: str | Iterable[str] = (),
    out: str | os.PathLike[str] | None = None,
    *,
    seed: int = 1,
    quick: bool = False,
    progress: bool = False,
) -> pd.DataFrame:
    """Run the papers' claims as experiments, and return a row for each claim.

    Args:
        names: The experiments to run. The default is all.
        out: A folder for each one's figures and data, and for claims.csv, in which the rows of
            other experiments are kept.
        seed: The same seed gives the same results.
        quick: Use small sizes, at which more claims fail or are vacuous.
        progress: Show progress on stderr.
    """
    given = [names] if isinstance(names, str) else names
    chosen = list(dict.fromkeys(name.strip().lower() for name in given)) or list(EXPERIMENTS)
    for name in chosen:
        if name not in EXPERIMENTS:
            raise InputError(unknown("experiment", name, EXPERIMENTS))
    folder = None if out is None else _prepare(Path(out).expanduser())
    console, tables = rich.console.Console(stderr=True, quiet=not progress), []
    for place, name in enumerate(chosen, 1):
        console.print(Text(f"Experiment {place} of {len(chosen)}: {name}"))
        with console.status("") as status:
            outcome = EXPERIMENTS[name](Lab(seed, quick, lambda news: status.update(Text(news))))
        tables.append(pd.DataFrame([(name, *each) for each in outcome.claims], columns=COLUMNS))
        if folder:
            _write(folder, name, outcome, tables[-1])
    return pd.concat(tables, ignore_index=True)


def _prepare(folder: Path) -> Path:
    """Refuse a folder that can't take the results now, and not after minutes of play."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_text(folder / "claims.csv", as_csv(_stored(folder)))
    except OSError as error:
        raise InputError(f"{folder}: can't write the results there: {error.strerror}") from None
    return folder


def _stored(folder: Path) -> pd.DataFrame:
    path = folder / "claims.csv"
    if not path.exists():
        return pd.DataFrame(columns=COLUMNS)
    advice = "move it, or choose another folder"
    try:
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
    except ValueError:
        raise InputError(f"{path}: it is not a CSV file in UTF-8; {advice}") from None
    if list(table) != COLUMNS or not isinstance(table.index, pd.RangeIndex):
        raise InputError(f"{path}: its columns are not {', '.join(COLUMNS)}; {advice}")
    return table.assign(holds=table["holds"].str.lower())  # Spreadsheets save TRUE.


def _write(folder: Path, name: str, outcome: Outcome, claims: pd.DataFrame) -> None:
    write_text(folder / f"{name}.csv", as_csv(outcome.data))
    for stem, figure in outcome.figures.items():
        figure.save(folder / f"{stem}.svg")
    stored = _stored(folder)
    table = pd.concat([stored[stored["experiment"] != name], claims])
    places = {each: place for place, each in enumerate(EXPERIMENTS)}
    table = table.sort_values("experiment", key=lambda names: names.map(places), kind="stable")
    write_text(folder / "claims.csv", as_csv(table))
