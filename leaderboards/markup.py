"""Sheets in Markdown and LaTeX, where every piece of text stays text."""

import re
from collections.abc import Sequence

from ..core.errors import printable
from .sheets import Sheet, rows

# Markup anywhere, then what would begin a block, then what GitHub turns into links and emoji.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#@]|^[-+](?![\d.])|(?<=\d)[.)](?= )|:(?=\S)|(?<=www)\.")
_LATEX = str.maketrans(
    {each: f"\\{each}" for each in "&%$#_{}"}
    | {each: f"{{{each}}}" for each in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\textquotedbl{}",
    }
)


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text).strip())


def _latex(text: str) -> str:
    return re.sub(r"([-',])(?=\1)", r"\1{}", printable(text).translate(_LATEX))  # No ligatures.


def markdown(title: str, subtitle: str, sheets: Sequence[Sheet], notes: Sequence[str]) -> str:
    blocks = [f"# {_markdown(title)}", _markdown(subtitle)]
    for sheet in sheets:
        lines = [
            [_markdown(column.heading) for column in sheet],
            ["--:" if column.is_number else ":--" for column in sheet],
            *([_markdown(cell) for cell in row] for row in rows(sheet)),
        ]
        blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    blocks.append("\n".join(f"- {_markdown(note)}" for note in notes))
    return "\n\n".join(blocks) + "\n"


def latex(title: str, subtitle: str, sheets: Sequence[Sheet], notes: Sequence[str]) -> str:
    """A tabular for each sheet. The words go in comments, for the author's own caption."""
    comments = [title, subtitle, *notes, r"Needs \usepackage{booktabs}, \usepackage[T1]{fontenc}."]
    # TeX reads ^^M as the end of a line, in some engines even within a comment.
    blocks = ["\n".join(f"% {printable(each).replace('^', '^ ')}" for each in comments)]
    for place, sheet in enumerate(sheets):
        blocks += [r"\bigskip"] * (place > 0)
        body = [
            " & ".join(
                _latex(cell).replace("-", "$-$") if column.is_number else _latex(cell)
                for column, cell in zip(sheet, row, strict=True)
            )
            + r" \\"
            for row in rows(sheet)
        ]
        sides = "".join("r" if column.is_number else "l" for column in sheet)
        head = " & ".join(_latex(column.heading) for column in sheet) + r" \\"
        lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *body]
        blocks.append("\n".join([*lines, r"\bottomrule", r"\end{tabular}"]))
    return "\n\n".join(blocks) + "\n"
