"""Writing FieldWorks Language Explorer's interlinear text, with each phrase's times and speaker."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from earmark.formats.annotations import legible

# FLEx asks on import which writing systems these stand for. qaa is the code for an unlisted language.
_VERNACULAR = "qaa"
_ANALYSIS = "en"


@dataclass(frozen=True)
class Phrase:
    id: str
    text: str
    start: float
    end: float
    speaker: str
    translation: str
    note: str


def flextext_bytes(recording: str, audio: Path, phrases: Sequence[Phrase]) -> bytes:
    """The guids follow from the ids, so that FLEx knows a text again when it is imported a second time."""
    root = etree.Element("document", version="2")
    text = etree.SubElement(root, "interlinear-text", guid=_guid("text", recording))
    _item(text, "title", _ANALYSIS, audio.stem)
    paragraphs = etree.SubElement(text, "paragraphs")
    media = _guid("media", recording)
    for number, phrase in enumerate(phrases, 1):
        paragraph = etree.SubElement(paragraphs, "paragraph", guid=_guid("paragraph", phrase.id))
        facts = {
            "guid": _guid("phrase", phrase.id),
            "begin-time-offset": str(round(phrase.start * 1000)),
            "end-time-offset": str(round(phrase.end * 1000)),
            "speaker": legible(phrase.speaker),
            "media-file": media,
        }
        element = etree.SubElement(
            etree.SubElement(paragraph, "phrases"), "phrase", {k: v for k, v in facts.items() if v}
        )
        _item(element, "txt", _VERNACULAR, " ".join(phrase.text.split()))
        _item(element, "segnum", _ANALYSIS, str(number))
        etree.SubElement(element, "words")  # left for FLEx, which knows the language's word-forming letters
        _item(element, "gls", _ANALYSIS, phrase.translation)
        _item(element, "note", _ANALYSIS, phrase.note)
    languages = etree.SubElement(text, "languages")
    etree.SubElement(languages, "language", lang=_VERNACULAR, vernacular="true")
    etree.SubElement(languages, "language", lang=_ANALYSIS)
    files = etree.SubElement(text, "media-files", {"offset-type": ""})
    etree.SubElement(files, "media", guid=media, location=audio.as_uri())
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _item(parent: etree._Element, kind: str, language: str, text: str) -> None:
    if text:
        etree.SubElement(parent, "item", type=kind, lang=language).text = legible(text)


def _guid(kind: str, name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"earmark {kind} {name}"))
