"""An ELAN file around its tiers: a new one, a template, the links to media, and the properties."""

import mimetypes
import os
from collections.abc import Mapping
from pathlib import Path

from lxml import etree

from earmark.corpus.records import now
from earmark.formats.annotations import Media, legible
from earmark.formats.eaf import Element, media_of

# The schema's order, for the document's children and then for the header's.
_ORDER = (
    *("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT"),
    *("MEDIA_DESCRIPTOR", "LINKED_FILE_DESCRIPTOR", "PROPERTY"),
)
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"


def new_eaf() -> Element:
    facts = {"AUTHOR": "", "DATE": now(), "FORMAT": "3.0", "VERSION": "3.0"}
    return emptied(etree.Element("ANNOTATION_DOCUMENT", facts))


def emptied(root: Element) -> Element:
    """Keep the tiers, types and vocabularies, and nothing about the recording."""
    etree.strip_elements(root, "HEADER", "TIME_ORDER", "ANNOTATION", "REF_LINK_SET")
    insert(root, "HEADER", {"MEDIA_FILE": "", "TIME_UNITS": "milliseconds"})
    insert(root, "TIME_ORDER")
    root.set("DATE", now())
    return root


def insert(parent: Element, tag: str, facts: Mapping[str, str | None] | None = None) -> Element:
    """A new child, after the others of its kind."""
    element = etree.Element(tag, {name: value for name, value in (facts or {}).items() if value is not None})
    before = _ORDER[: _ORDER.index(tag) + 1]
    parent.insert(max((at + 1 for at, child in enumerate(parent) if child.tag in before), default=0), element)
    return element


def set_property(root: Element, name: str, value: str) -> None:
    header = _header(root)
    found = header.xpath("PROPERTY[@NAME = $name]", name=name)
    (found[0] if found else insert(header, "PROPERTY", {"NAME": name})).text = legible(value)


def link_media(root: Element, audio: Path, used: Media | None, came_from: Path, goes_to: Path) -> None:
    """Point the link `used` at `audio`, and make the other links work from the folder `goes_to`."""
    linked = False
    for link in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        media = media_of(link)
        alike = {Path(path).suffix.lower() for path in media.paths} <= {audio.suffix.lower()}
        if media == used and alike and not linked:
            _point(link, audio, goes_to)
            linked = True
        elif found := media.file(came_from):
            _point(link, found, goes_to)
    if not linked:
        kind = "audio/x-wav" if audio.suffix.lower() == ".wav" else mimetypes.guess_type(audio.name)[0]
        origin = str(round(used.origin * 1000)) if used and used.origin else None
        facts = {"MIME_TYPE": kind or "audio/*", "TIME_ORIGIN": origin}
        _point(insert(_header(root), "MEDIA_DESCRIPTOR", facts), audio, goes_to)


def eaf_bytes(root: Element) -> bytes:
    if _SCHEMA not in root.attrib:  # pympi fails without it
        root.set(_SCHEMA, f"http://www.mpi.nl/tools/elan/EAFv{root.get('VERSION', '3.0')}.xsd")
    etree.indent(root, "    ")
    return etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True) + b"\n"


def _header(root: Element) -> Element:
    header = root.find("HEADER")
    return insert(root, "HEADER") if header is None else header


def _point(link: Element, media: Path, folder: Path) -> None:
    """Unescaped, as ELAN writes and reads them."""
    link.set("MEDIA_URL", legible(f"file:///{media.as_posix().removeprefix('/')}"))
    link.attrib.pop("RELATIVE_MEDIA_URL", None)
    if media.anchor == folder.anchor:
        relative = legible(Path(os.path.relpath(media, folder)).as_posix())
        link.set("RELATIVE_MEDIA_URL", relative if relative.startswith("../") else f"./{relative}")
