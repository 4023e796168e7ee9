"""The palette's symbols, each under the plain key that it looks or sounds like."""

from earmark.corpus.orthography import decomposed
from earmark.loop.alphabet import names

_UNDER = {
    "a": "ɑæɐɒ",
    "b": "ɓβʙ",
    "c": "çɕ",
    "d": "ɗɖðʤ",
    "e": "ɛəɘɜɚɞ",
    "f": "ɸ",
    "g": "ɣɠɡɢʛ",
    "h": "ħɦɥɧʜʰ",
    "i": "ɨɪɩ",
    "j": "ɟʝʄʲ",
    "k": "ƙ",
    "l": "ɬɮɭɫʎʟɺˡ",
    "m": "ɱᵐ",
    "n": "ŋɲɳɴⁿᵑ",
    "o": "ɔøœɵɤɶ",
    "r": "ɾɹɽɻʁʀ",
    "s": "ʃʂ",
    "t": "θʈʧ",
    "u": "ʊʉɯ",
    "v": "ʋʌⱱ",
    "w": "ʍɰʷ",
    "x": "χˠ",
    "y": "ʏƴ",
    "z": "ʒʐʑ",
    "?": "ʔʕʡʢˀˤ",
    "'": "ʼˈˌ\u0301\u0300",
    "!": "ǃǀǁǂʘ",
    ":": "ːˑ\u0308\u0324",
    "^": "\u0302\u030c\u0306",
    "-": "\u0304\u0331\u0361‿",
    "~": "\u0303\u0330",
    ".": "\u0323\u0307\u0325\u0329\u032a\u032f\u0318\u0319\u031a\u0327\u0328",
    "1": "˥˦˧˨˩ꜛꜜ\u030b\u030f",
}
SYMBOLS = [symbol for symbols in _UNDER.values() for symbol in symbols]


def matching(symbols: list[str], query: str) -> list[str]:
    """One key finds the letters like it; more is looked for in Unicode's names, such as "acute"."""
    query = query.strip().lower()
    if len(query) != 1:
        return [each for each in symbols if all(word in names(decomposed(each)) for word in query.split())]
    like = {query, *_UNDER.get(query, "")}
    return [each for each in symbols if decomposed(each).lower()[0] in like]
