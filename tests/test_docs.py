"""Every example in the README and under docs/ runs, each page in an empty folder of its own.

- A fenced block with title="name.ext" is written to that file.
- Other `python` blocks run in order, in one namespace.
- In `sh`, `bash` and `shell` blocks, each line that begins with `outbid` runs and must exit with 0,
  or with N if it ends in the comment `# exits N`. Other lines, such as installs, are left alone.
- A block that can't run here, such as a server's, has `<!-- not tested: why -->` on the line above.
"""

import re
import shlex
import sys
import types
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from outbid.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def tokens(page):
    return MarkdownIt().parse(page.read_text("utf-8"))


def run_command(line, monkeypatch):
    monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
    with pytest.raises(SystemExit) as stop:
        main()
    expected = re.search(r"# exits (\d+)$", line)
    status = 1 if isinstance(stop.value.code, str) else stop.value.code or 0
    assert status == (int(expected[1]) if expected else 0), line


def run_page(page, monkeypatch):
    script = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)
    blocks = tokens(page)
    for above, block in zip([None, *blocks], blocks, strict=False):
        if block.type != "fence" or (above and above.content.startswith("<!-- not tested:")):
            continue
        language = block.info.partition(" ")[0]
        if title := re.search(r'title="(.+?)"', block.info):
            Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(title[1]).write_text(block.content, "utf-8")
        elif language == "python":
            # The padding makes a traceback's line numbers those of the page.
            source = "\n" * (block.map[0] + 1) + block.content
            exec(compile(source, str(page), "exec"), vars(script))
        elif language in ("sh", "bash", "shell"):
            for line in block.content.replace("\\\n", " ").splitlines():
                if line.split()[:1] == ["outbid"]:
                    run_command(line, monkeypatch)


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page, monkeypatch)


@each_page
def test_links_lead_to_files(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    targets = [each.attrs.get("href") or each.attrs.get("src") for each in inline]
    paths = [target.partition("#")[0] for target in targets if target and ":" not in target]
    assert [path for path in paths if not (page.parent / path).exists()] == []


@pytest.mark.parametrize("block", ["python\nassert False", "sh\noutbid run no-such-preset"])
def test_a_broken_example_fails_unless_it_is_marked(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = tmp_path / "page.md"
    page.write_text(f"<!-- not tested: it is broken -->\n```{block}\n```\n")
    run_page(page, monkeypatch)
    page.write_text(f"```{block}\n```\n")
    with pytest.raises(AssertionError):
        run_page(page, monkeypatch)
