"""HTML as a tree, so that a name from outside can only ever be text."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from .wording import printable

Child = Element | str


def tag(name: str, /, *children: Child, **attributes: object) -> Element:
    given = {key.strip("_").replace("_", "-"): str(value) for key, value in attributes.items()}
    element = Element(name, {key: printable(value) for key, value in given.items()})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + printable(child)
        else:
            element.text = (element.text or "") + printable(child)
    return element


def table_row(cells: Iterable[Child], kind: str = "td", **attributes: object) -> Element:
    return tag("tr", *(tag(kind, cell) for cell in cells), **attributes)


def table(header: Sequence[str], rows: Iterable[Element]) -> Element:
    return tag("div", tag("table", table_row(header, "th"), *rows), class_="scroll")


def bullets(items: Iterable[str]) -> Element:
    return tag("ul", *(tag("li", item) for item in items))


def faint(text: str) -> Element:
    return tag("p", text, class_="faint")
