"""Whether a text is English. Names say nothing about that, so a text is foreign only if its other words are."""

import re

import pycld2


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: Common English words that are rare in other languages.
_ENGLISH = _words(
    "the and with from that this which who whose were been have his she they their its it born are would when where "
    "after married founded died lives works won joined wrote"
)
#: Common English words that some other language shares.
_SHARED = _words("of is was in to for at on as an by he her has had may met")
#: Lower-case parts of names, and abbreviations.
_NEUTRAL = _words(
    "al ben bin bint d da das de dei del della den der des di do dos du e el en et ibn l la las le les los s sur ten "
    "ter van von y zu"
)
#: Words that give away a sentence too short for the detector.
_TELLTALES = {
    word: language
    for language, words in {
        "German": "ist sind wurde wurden und nicht ein eine einer einen mit für auf aus bei im dem ich sie wir sich "
        "geboren liegt wohnt lebt arbeitet gründete hat war die",
        "French": "est sont était été une un dans avec pour qui que à au aux né née elle il je nous vous pas "
        "habite travaille fondé",
        "Spanish": "es fue una está por para con nació vive trabaja",
        "Italian": "è sono nato nata nel che gli",
        "Portuguese": "é foi uma não em nasceu",
        "Dutch": "het een werd niet zijn woont",
    }.items()
    for word in words.split()
}
_SAMPLE = 600
_ADDRESS = re.compile(r"://|www\.|[@#_/\\]")
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile("[a-z\u00df-\u024f\u1e00-\u1eff]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def foreign_language(text: str) -> str | None:
    """Return the name of a text's language if it is clearly not English."""
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[start : start + _SAMPLE] for start in (0, len(text) // 3, 2 * len(text) // 3))
    tokens = text.split()
    if sum(map(_ENGLISH.__contains__, tokens)) * 20 > len(tokens):
        return None
    words = _WORD.findall(" ".join(token for token in tokens if not _ADDRESS.search(token)))
    plain = [word for word in words if word == word.lower()]
    latin = [word for word in plain if _LATIN.match(word) and word not in _NEUTRAL]
    others = " ".join(word for word in plain if not _LATIN.match(word))
    other_words = len(others.split()) + len(_UNSPACED.findall(others)) // 2
    if other_words > max(1, 6 * len(latin)):
        return _detect(others, guess=True)
    english = sum(word in _ENGLISH or word in _SHARED for word in latin)
    telltales = [_TELLTALES[word] for word in latin if word in _TELLTALES]
    if len(telltales) > english and len(telltales) * 4 > len(latin):
        named = _detect(" ".join(words), guess=True)
        if len(set(latin) & _TELLTALES.keys()) > 1:
            return named or max(telltales, key=telltales.count)
        if named in telltales:
            return named
    # A list of names has few plain words, and says too little to judge.
    if len(latin) < 4 or len(latin) * 4 < len(words):
        return None
    named = _detect(" ".join(word for word in plain if _LATIN.match(word)), guess=False)
    return named if named and _detect(" ".join(words), guess=False) == named else None


def _detect(text: str, guess: bool) -> str | None:
    reliable, _, found = pycld2.detect(text, isPlainText=True, bestEffort=guess)
    name = found[0][0]
    # Scots is English to a detector, and Latin is mostly lists of species.
    english = sum(share for other, _, share, _ in found if other in ("ENGLISH", "SCOTS", "LATIN"))
    if not (reliable or guess) or name == "Unknown" or name.startswith("X_") or english >= 25:
        return None
    return name.replace("_", " ").title()
