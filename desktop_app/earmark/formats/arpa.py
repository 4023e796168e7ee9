"""ARPA back-off language models.

The format cannot hold white space in a token, or a token spelled like one of its marks. Such
characters are written as their code points: the space between words is `<U+0020>`.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from earmark.errors import EarmarkError
from earmark.language.ngram import BEGIN, END, MARKS, NEVER, ROOT, UNKNOWN, NGram, levels

_MARKS = {"<unk>": UNKNOWN, "<s>": BEGIN, "</s>": END}
_UNSAFE = re.compile(r"[\s\x00-\x1f]|<(?=U\+)|^<(?=(?:unk|UNK|/?s)>$)")
_ESCAPED = re.compile(r"<U\+((?!D[89A-F])[0-9A-F]{4})?>")
_COUNT = re.compile(rb"ngram\s+(\d{1,2})\s*=\s*(\d{1,18})")
_LN10 = math.log(10)


def write_arpa(ngram: NGram) -> str:
    trie, parent = ngram.trie, ngram.parent
    tokens = [*_MARKS, *map(_escape, ngram.vocabulary)]
    header, body = ["\\data\\"], []
    prefixes, first = [""], ROOT
    for order, level in enumerate(levels(parent), 1):
        pairs = zip((parent[level] - first).tolist(), trie.token[level].tolist(), strict=True)
        grams = [prefixes[context] + tokens[token] for context, token in pairs]
        scores, backoffs = (
            (column[level].astype(np.float64) / _LN10).tolist() for column in (trie.log_prob, trie.backoff)
        )
        header.append(f"ngram {order}={len(grams)}")
        body.append(f"\n\\{order}-grams:")
        body.extend(
            f"{score:.9g}\t{gram}\t{backoff:.9g}" if backoff else f"{score:.9g}\t{gram}"
            for score, gram, backoff in zip(scores, grams, backoffs, strict=True)
        )
        prefixes, first = [gram + " " for gram in grams], level.start
    return "\n".join([*header, *body, "\n\\end\\\n"])


def read_arpa(text: str, name: str) -> NGram:
    """The model in `text`; errors name the file as `name`.

    Where the file gives no `<unk>`, an unknown token is as likely as the rarest known one.
    """
    # As bytes, only ASCII white space separates: other tools leave no-break spaces inside tokens.
    lines = enumerate(text.removeprefix("\ufeff").encode().splitlines(), 1)
    if not any(line.strip() == b"\\data\\" for _, line in lines):
        raise EarmarkError(f"{name} is not an ARPA language model: it has no \\data\\ line.")
    promised: dict[int, int] = {}
    sections: list[_Section] = []
    numbers = {mark.encode(): number for mark, number in _MARKS.items()}
    number, line = next(lines, (0, b""))
    while number and line.strip() != b"\\end\\":
        order = len(sections) + 1
        if order in promised and line.strip() == b"\\%d-grams:" % order:
            section, opening = _Section(order), number
            number, line = section.read(lines, numbers, name)
            if number and len(section.line) != promised[order]:
                raise EarmarkError(
                    f"{name}, line {opening}: the header promises {promised[order]} {order}-grams, "
                    f"but {len(section.line)} follow."
                )
            sections.append(section)
            continue
        if not sections and (count := _COUNT.fullmatch(line.strip())):
            promised[int(count[1])] = int(count[2])
        elif line.strip():
            raise EarmarkError(f"{name}, line {number}: expected an n-gram count or the {order}-grams.")
        number, line = next(lines, (0, b""))
    if not number:
        raise EarmarkError(f"{name} is cut short: it has no \\end\\ line.")
    if not sections or not sections[0].line or any(promised[n] for n in promised if n > len(sections)):
        raise EarmarkError(f"{name}, line {number}: the model ends before all its n-grams are listed.")
    vocabulary = tuple(_unescape(token.decode()) for token in list(numbers)[MARKS:])
    return _assemble(vocabulary, sections, name)


def _escape(token: str) -> str:
    return _UNSAFE.sub(lambda match: f"<U+{ord(match[0]):04X}>", token) or "<U+>"


def _unescape(token: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)) if match[1] else "", token)


@dataclass
class _Section:
    """The n-grams of one order, as the file lists them."""

    order: int
    line: list[int] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)  # `order` for each line
    scores: list[float] = field(default_factory=list)  # log probability and back-off for each line

    def read(
        self, lines: Iterator[tuple[int, bytes]], numbers: dict[bytes, int], name: str
    ) -> tuple[int, bytes]:
        """Read up to the next heading and return it, or line 0 at the end of the file."""
        stop, number_of = self.order + 1, numbers.__getitem__
        for number, line in lines:
            fields = line.split()
            if not fields:
                continue
            if fields[0].startswith(b"\\"):
                return number, line
            try:
                score, backoff = float(fields[0]), float(fields[stop]) if len(fields) > stop else 0.0
            except ValueError:
                score = backoff = math.nan
            if not (stop <= len(fields) <= stop + 1 and score < 99 and backoff < 99):
                raise EarmarkError(
                    f"{name}, line {number}: expected a log probability, a {self.order}-gram "
                    "and perhaps a back-off weight."
                )
            if self.order == 1:
                numbers.setdefault(fields[1], len(numbers))
            try:
                self.tokens.extend(map(number_of, fields[1:stop]))
            except KeyError as error:
                raise EarmarkError(
                    f"{name}, line {number}: “{error.args[0].decode()}” is not among the 1-grams."
                ) from None
            self.scores += score, backoff
            self.line.append(number)
        return 0, b""


def _assemble(vocabulary: tuple[str, ...], sections: list[_Section], name: str) -> NGram:
    """Sort the n-grams into a trie, adding the contexts that a pruned model leaves out."""
    size = MARKS + len(vocabulary)
    grams = [np.array(section.tokens, np.int64).reshape(-1, section.order) for section in sections]
    entry = [1 + gram[:, 0] for gram in grams]  # of each line's first tokens, one more at every step
    keys = [np.array([-size]), np.arange(size)]
    for depth in range(1, len(grams)):
        wanted = [entry[n] * size + grams[n][:, depth] for n in range(depth, len(grams))]
        level, which = np.unique(np.concatenate(wanted), return_inverse=True)
        entry[depth:] = np.split(
            sum(map(len, keys)) + which, np.cumsum([len(part) for part in wanted[:-1]], dtype=int)
        )
        keys.append(level)
    parent, token = np.divmod(np.concatenate(keys), size)

    listed = np.concatenate(entry)
    repeated = np.bincount(listed)[listed] > 1
    if repeated.any():
        line = np.concatenate([np.array(section.line, int) for section in sections])[repeated][-1]
        raise EarmarkError(f"{name}, line {line}: this n-gram is listed twice.")
    scores = np.concatenate([section.scores for section in sections]).reshape(-1, 2)
    log_prob, backoff = np.full(len(parent), np.nan), np.zeros(len(parent))
    log_prob[listed], backoff[listed] = np.maximum(scores.T, NEVER / _LN10) * _LN10
    unigrams = log_prob[1 : 1 + size]
    unigrams[np.isnan(unigrams)] = unigrams[unigrams > NEVER + 1].min(initial=0.0)
    log_prob[ROOT] = 0.0
    return NGram.from_entries(vocabulary, parent, token, log_prob, backoff)
