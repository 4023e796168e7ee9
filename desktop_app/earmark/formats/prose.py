"""Plain text and word lists."""

import regex

_SENTENCE_END = regex.compile(r"(?<=[.!?…।。؟])\s+")
_LEADING_NUMBER = regex.compile(r"^\s*\d[\d.:)]*\s+")  # of a verse or an example


def sentences_in(text: str) -> list[str]:
    """A word list gives one word each. After a tab come its glosses or counts, which are left out."""
    lines = (_LEADING_NUMBER.sub("", line).strip().split("\t")[0] for line in text.splitlines())
    return [" ".join(part.split()) for line in lines for part in _SENTENCE_END.split(line) if part.strip()]
