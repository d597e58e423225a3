from pathlib import Path

import nbclient
import nbformat

NOTEBOOK = Path(__file__).parents[1] / "examples" / "notebook.ipynb"


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_notebook_is_stored_without_outputs():
    cells = code_cells(nbformat.read(NOTEBOOK, as_version=4))
    assert {(len(cell.outputs), cell.execution_count) for cell in cells} == {(0, None)}


def test_the_notebook_ranks_the_agents_of_its_cells_and_draws_them(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    ranked = "print(sorted(board.table.query('status == \"ranked\"').entrant))"
    notebook.cells.append(nbformat.v4.new_code_cell(ranked))
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    board, payoffs, arms, names = (each for cell in code_cells(notebook) for each in cell.outputs)
    assert names.text == "['Greedy', 'cautious', 'elp', 'oneill']\n"
    assert "cautious" in board.data["text/html"]
    assert "cautious" in payoffs.data["image/svg+xml"]
    assert "Arms chosen by Greedy" in arms.data["image/svg+xml"]
