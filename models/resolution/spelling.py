"""What two spellings of one name have in common."""

import html
import re
import unicodedata
from html.entities import html5

#: Letters that Unicode does not take apart, and marks that have a plainer twin.
_PLAIN = {
    **dict(zip("øłđðħıæœþё", [*"olddhi", "ae", "oe", "th", "е"], strict=True)),
    **dict(zip("−・·", "-  ", strict=True)),
    **dict.fromkeys("\u0622\u0623\u0625", "\u0627"),  # The forms of alif.
    "\u0640": "",  # The stroke that stretches an Arabic word.
    **dict.fromkeys("‘’ʻʼʿʾ`´", "'"),
}
_SOFT = str.maketrans(dict.fromkeys('.,:;-_/()"', " ") | {"'": "", "&": " & "})
#: Punctuation that is part of a number, or a sign: 1.5, -5, B-.
_NUMERIC = re.compile(r"[-.:/](?:(?<=\d[.:/])(?=\d)|(?<=-)(?<!\S-)(?=\d)|(?<=\w-)$)")
_HARD = {".": "․", ":": "꞉", "/": "⁄", "-": "−"}
_ESCAPE = re.compile(r"&(?:amp;)*#?\w+;")
#: Trademark signs and emoji. Notes and card suits, as in B♭ and I ♥ NY, are emoji only with the selector that says so.
_PICTURES = re.compile(
    r"[™®©℠]\ufe0f?|\((?:TM|R)\)$"
    r"|(?:[\u2600-\u265f\u2670-\u27bf\u2b50\U0001f000-\U0001faff]|[\u2190-\u2bff]\ufe0f)[\ufe0f\u200d\U000e0020-\U000e007f]*"
)
#: A dash or a bullet at an end; a footnote's number; a last "(", "," or "of". B-, -5 and km² keep theirs.
_ENDS = re.compile(
    r"^[-–—•·*]+\s+|\s[-–—•·*|]+$|(?<=[^\W\d_]{3})[-–—]+$|(?<=[^\W\d_]{4})[¹²³⁰⁴-⁹]+$|(?<=\S)\[\d{1,3}\]$"
    r"|(?<=\w) ?[(,]$|(?<=\w) of$"
)
#: A word that was divided between two lines. Before a capital the hyphen is the name's own.
_DIVIDED = re.compile(r"\u00ad\s*|(?<=[a-zß-ÿ])-\s+(?=[a-zß-ÿ])(?!(?:and|or|to)\b)|(?<=\w-)\s*\n\s*")


def without_marks(text: str) -> str:
    """Return a name without the stray marks that belong to no name, unless it is nothing but those."""
    if text.isascii() and text.replace(" ", "").isalnum() and not text.endswith(" of"):
        return text
    unescaped = _DIVIDED.sub("", _ESCAPE.sub(_unescaped, text))
    bare, marks = _PICTURES.subn("", unescaped)
    bare = " ".join(bare.split()) if marks else bare
    while (shorter := _ENDS.sub("", bare.strip())) != bare.strip():
        bare = shorter.strip()
    return bare if any(map(str.isalnum, bare)) else unescaped


def _unescaped(found: re.Match[str]) -> str:
    escape = re.sub("&(?:amp;)+(?=.)", "&", found[0])
    return html.unescape(escape) if escape[1] == "#" else html5.get(escape[1:], found[0])


class _Folding(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = _fold(chr(code))
        return folded


def _fold(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category == "Cf" or (category == "Mn" and name.startswith(("COMBINING", "HEBREW", "ARABIC", "VARIATION"))):
        return ""
    if category in ("Pd", "Pi", "Pf") or character in "„‚「」『』《》、。،":
        return "-" if category == "Pd" else '"'
    if category == "Nd":
        return str(unicodedata.digit(character))
    # In other scripts a mark makes another letter: й is not и, and ガ is not カ.
    base = unicodedata.normalize("NFD", character)[0] if name.startswith(("LATIN", "GREEK")) else character
    return _PLAIN.get(base, base)


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Return `text` in lower case, without accents or invisible characters, and with plain quotes and dashes."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text.replace("™", "").replace("®", "")).casefold().translate(_FOLDING)


def words(text: str) -> list[str]:
    """Return the folded words of a name. Punctuation goes; symbols, as in C++ and Yahoo!, stay."""
    text = fold(text)
    if text.replace(" ", "").isalnum():
        return text.split()
    text = _NUMERIC.sub(lambda match: _HARD[match[0]], text.replace(" 's ", "'s ").removesuffix("."))
    return text.translate(_SOFT).split()


def joined(parts: list[str]) -> list[str]:
    """Return the words with each run of single letters as one, so that U.S. is US."""
    if 1 not in map(len, parts):
        return parts
    result: list[str] = []
    in_run = False
    for part in parts:
        letter = len(part) == 1 and part.isalpha()
        if letter and in_run:
            result[-1] += part
        else:
            result.append(part)
        in_run = letter
    return result


def acronym(text: str) -> str:
    """Return the folded letters of a name written like NASA, U.N., DoD or the W3C, and "" for any other."""
    letters = text.removeprefix("the ").removeprefix("The ").replace(". ", "").replace(".", "").replace("&", "")
    if not 2 <= len(letters) <= 10 or letters.istitle() or not letters.isalnum():
        return ""
    return fold(letters) if sum(map(str.isupper, letters)) * 2 > len(letters) else ""
