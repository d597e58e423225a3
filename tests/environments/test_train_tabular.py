import runpy
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).parents[2] / "examples" / "training" / "train_tabular.py"


def test_the_trained_table_wins_its_tournament_and_an_untrained_one_earns_nothing():
    example = runpy.run_path(str(EXAMPLE))
    values = example["train"]()
    trained, blank = (
        example["compete"](each, workers=1).table.set_index("entrant")
        for each in (values, np.zeros_like(values))
    )
    assert trained.low["tabular"] > trained.high.drop("tabular").max()
    assert blank.score["tabular"] == 0
