"""GraphML files.

networkx reads them too, but forgets the lines that messages need, and merges edges that
share an id.
"""

import dataclasses
from pathlib import Path
from xml.parsers import expat

from ....core.errors import InputError
from ....core.tables import check_size, read_bytes
from .columns import MOST_LINKS, Links
from .objects import Edge, edge_links


@dataclasses.dataclass
class _Element:
    tag: str
    attributes: dict[str, str]
    line: int = 0
    text: list[str] = dataclasses.field(default_factory=list)
    data: dict[str, str] = dataclasses.field(default_factory=dict)
    """The text of its <data> children by key, and of its <default>."""


def read_links(path: Path) -> Links:
    elements = _parse(path)
    keys = {key.attributes.get("id"): key for key in elements["key"]}

    def attributes(element: _Element) -> dict[str, str]:
        return {
            key.attributes.get("attr.name", name): value
            for name, key in keys.items()
            if name and key.attributes.get("for", "all") in (element.tag, "all")
            if (value := element.data.get(name, key.data.get(""))) is not None
        }

    edges: list[Edge] = []
    for edge in elements["edge"]:
        place = f"line {edge.line}"
        if undeclared := edge.data.keys() - keys.keys():
            raise InputError(f"{path}, {place}: no <key> has the id {min(undeclared)!r}")
        tail, head = edge.attributes.get("source"), edge.attributes.get("target")
        edges.append((place, tail, head, attributes(edge)))
        if edge.attributes["directed"].lower() in ("false", "0"):
            edges.append((place, head, tail, attributes(edge)))
    nodes = {node.attributes.get("id"): attributes(node) for node in elements["node"]}
    for place, *ends, _ in edges:
        for end in ends:
            if nodes and end and end not in nodes:
                raise InputError(f"{path}, {place}: unknown node {end!r}: no <node> has that id")
    return edge_links(str(path), edges, nodes)


def _parse(path: Path) -> dict[str, list[_Element]]:
    parser = expat.ParserCreate(namespace_separator=" ")
    elements: dict[str, list[_Element]] = {"key": [], "node": [], "edge": []}
    stack = [_Element("", {})]

    def start(name: str, attributes: dict[str, str]) -> None:
        element = _Element(name.rpartition(" ")[2], attributes, parser.CurrentLineNumber)
        if element.tag == "hyperedge":
            raise InputError(f"{path}, line {element.line}: a hyperedge can't be a link")
        if element.tag == "edge":
            directed = stack[-1].attributes.get("edgedefault", "").lower() == "directed"
            attributes.setdefault("directed", str(directed))
            check_size(len(elements["edge"]) + 1, MOST_LINKS, "links", path)
        elements.get(element.tag, []).append(element)
        stack.append(element)

    def end(_: str) -> None:
        element = stack.pop()
        if element.tag in ("data", "default"):
            stack[-1].data[element.attributes.get("key", "")] = "".join(element.text).strip()
        element.text.clear()

    def entity(*_: object) -> None:
        raise InputError(f"{path}, line {parser.CurrentLineNumber}: XML entities are not read")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = lambda text: stack[-1].text.append(text)
    parser.EntityDeclHandler = entity
    try:
        parser.Parse(read_bytes(path), True)
    except expat.ExpatError as error:
        cause = f"it is not valid XML: {expat.ErrorString(error.code)}"
        raise InputError(f"{path}, line {error.lineno}: {cause}") from None
    except InputError:
        raise
    except (LookupError, ValueError):
        raise InputError(f"{path}, line 1: can't read its encoding; save it as UTF-8") from None
    return elements
