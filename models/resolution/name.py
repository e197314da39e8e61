"""One name as a record gives it, read into what the rules need."""

import re
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Final
from unicodedata import is_normalized

from factmill.conf.schema import COMMON_TYPES, LITERAL_TYPES

from .dates import is_relative
from .firms import lead_of, stem_of, with_country_in_full
from .lexicon import ABBREVIATIONS, countries, listed, standard_type
from .people import Person, is_partial, looks_personal, read_person
from .regions import abbreviated, region_keys
from .roles import BITS, Role
from .spelling import acronym, joined, without_marks, words
from .values import Value, measure_key, read_date, read_money, read_number

ID_LENGTH = 20
#: An entity is called by its name of the highest rank. This is added for a country's usual name.
USUAL = 1 << 20
#: And this for a name that a likely record gives, which outranks any length.
LIKELY_RANK = USUAL // 2
#: And this for one beside which a sentence gives a former name.
PRESENT_RANK = USUAL // 4
_SPELLED_OUT = {"football club": "fc", "public limited company": "plc", "limited liability company": "llc"}
_PROPER_WORD = re.compile(r"\b(?!Last\b|Next\b|This\b|Tomorrow\b|\w+day\b)[A-Z]")
_EXPANDABLE = {*ABBREVIATIONS, "club", "company"}


class Shape:
    FULL: Final = "full"
    #: A country, which is never a person.
    COUNTRY: Final = "country"
    #: One word for a person: the same one in every document, unless the corpus shows it to be a surname.
    SINGLE: Final = "single"
    #: Smith, Mary or Alan S: not the same person in two documents, unless they say the same of them.
    PARTIAL: Final = "partial"
    #: The University, the Park, last Saturday: another one in each document.
    LOCAL: Final = "local"
    #: A title or a kind of thing, which has no rule but that its spellings are one.
    COMMON: Final = "common"
    VALUE: Final = "value"


def digest(*parts: str) -> str:
    """Return the id for a key and what qualifies it."""
    return blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=ID_LENGTH // 2).hexdigest()


@dataclass(slots=True, eq=False)
class Name:
    text: str
    #: The type as the record gives it or the relation implies it, or "".
    type: str
    #: The type as the rules see it: "" where it is unknown.
    kind: str
    #: What all its spellings share.
    key: str
    shape: str = Shape.FULL
    rank: int = 0
    #: The types that its relation rules out, as `Role.barred`, unless its own is among them.
    barred: int = 0
    person: Person | None = None
    #: Its letters, if it is written as an acronym.
    acronym: str = ""
    #: The key without a legal form such as Inc., or without a leading "US", if it has one.
    stem: str = ""
    #: The first words of an organization's key, if it may go by them.
    lead: str = ""
    #: The country's or state's own name, where `text` is a nationality or an abbreviation.
    country: str = ""
    #: The code of the country or state that it is.
    region: str = ""
    value: Value | None = None
    #: An override names it, so that no rule moves it within a document.
    pinned: bool = False
    #: An override makes all its uses one entity, which has no namesakes.
    whole: bool = False
    #: Its node, once that is known to be the same in every document.
    node: str = ""

    @property
    def core(self) -> str:
        """Its key without a legal form."""
        return self.stem if self.stem and self.key.startswith(self.stem) else self.key

    @property
    def lacks_year(self) -> bool:
        """Whether it is a date that its document's date may settle."""
        return self.value.datatype == "gMonthDay" if self.value else self.kind == "Date" and self.shape == Shape.LOCAL


def plain_key(text: str) -> str:
    """Return the key of a name about which nothing is known."""
    return read_name(text, None, Role()).key


@lru_cache(1 << 16)
def place_named(text: str) -> Name:
    return read_name(text, "Place", Role())


def read_name(text: str, type: str | None, role: Role) -> Name:
    """Read a name that has this type, if any, at this end of a relation."""
    text = without_marks(text)
    type = None if type and type.lower() in listed("no_types") else type
    standard = standard_type(type) if type else None
    kind = "" if standard == "Other" else standard or type or ""
    if (not kind or kind in LITERAL_TYPES) and (literal := _literal(text, type, kind, role)):
        return literal
    if (common := kind if type else role.type) in COMMON_TYPES:
        return _common_noun(text, common)
    if not type and role.type not in LITERAL_TYPES:
        # Of what a relation implies, only being a person or not is sure enough to keep two names apart.
        type, kind = role.type, "Person" if role.type == "Person" else ""
        role = role._replace(barred=role.barred & BITS["Person"])
    state = abbreviated(text) if kind == "Place" or (not kind and text.endswith(".") and not text.isupper()) else None
    parts = words(state.name if state else text)
    if len(parts) > 1 and parts[0] == "the":
        del parts[0]
    fitting = not role.barred & BITS.get(kind, 0)
    name = Name(text, standard or type or "", kind, text, barred=role.barred * fitting)
    if not parts:
        return name
    written = _expanded(joined(parts))
    if kind != "Person" and text.removeprefix("the ").removeprefix("The ")[:3].isupper():
        written = with_country_in_full(written)
    name.key = " ".join(written)
    if not state and (len(written) == 1 or "&" in text):
        name.acronym = acronym(text)
        is_word = name.key in listed("short_words") or (len(name.key) == 2 and kind != "Person")
        if is_word and text.istitle() and not name.acronym:
            name.key += "\0word"
        elif len(name.key) == 1 and name.key.isalpha() and kind != "Person":
            name.key = text.strip()
        elif standard in ("Building", "Work") and text.startswith("The ") and name.key not in listed("common_nouns"):
            name.key = f"the {name.key}"  # The Broadway is a shop and Broadway a street; The Heart is not Heart.
    if kind == "Person":
        _as_person(name, parts)
        if fitting and name.key in countries()[0]:
            name.barred |= BITS["Place"]
    elif kind in ("Work", "Product", "Event") or not _as_country(name, role):
        if not name.type and not role.barred & BITS["Person"] and looks_personal(text, parts):
            _as_person(name, parts)
        elif kind in ("Organization", ""):
            name.stem = stem_of(written)
            name.lead = lead_of(name.core.split()) if kind and len(written) > 1 else ""
    if standard in ("Organization", "Place", "Building") and name.key in listed("common_nouns"):
        name.shape, name.acronym = Shape.LOCAL, ""
    if standard == "Other" and not name.kind:
        name.kind = "Other"
    is_short = type and kind != "Person" and len(written) == 1
    if is_short and (name.key in countries()[1] or text.islower() or text.startswith("The ")):
        # Such a word is no mistyping: French the language, buffalo the animal, The Manhattan the hotel.
        name.barred = sum(BITS.values())
    if name.kind in ("Place", "") and not name.person:
        name.region = state.code if state else region_keys().get(name.key, "")
    if state:
        name.country = state.name
    name.rank += _rank(name)
    return name


def _literal(text: str, type: str | None, kind: str, role: Role) -> Name | None:
    if not kind and (text[:1].isalpha() and text[-1:].isalpha()) and role.type not in LITERAL_TYPES:
        return None  # Without a type, "Seven" may be a film.
    if not kind and role.barred & BITS["Date"] and role.barred & BITS["Number"]:
        return None
    is_money = kind == "Money" or (role.type == "Money" and kind != "Date")
    if is_money and (value := read_money(text)):
        return Name(text, "Money", "Money", value_key(value), Shape.VALUE, len(text), value=value)
    is_date = kind == "Date" or (role.type == "Date" and kind not in ("Quantity", "Money"))
    if is_date:
        value = read_date(text) or (None if kind == "Date" else read_number(text))
    else:
        value = read_number(text) or (None if kind else read_date(text))
    if value:
        kind = "Number" if value.datatype in ("integer", "decimal") else "Date"
        return Name(text, kind, kind, value_key(value), Shape.VALUE, len(text), value=value)
    # Where only its name suggests that a relation takes a date, as born_in does, the tail may be Spring Valley.
    is_surely_date = is_date and (kind == "Date" or role.barred or not _PROPER_WORD.search(text))
    if is_surely_date and is_relative(text):
        return Name(text, "Date", "Date", f"\0{_bare_words(text)}", Shape.LOCAL, len(text))
    if not kind:
        return None
    key = _bare_words(text) if kind == "Date" else measure_key(text)
    kind_of_value = kind if kind in ("Date", "Money") else "Quantity"
    return Name(text, kind, kind_of_value, f"\0{key or text}", Shape.VALUE, len(text))


def _bare_words(text: str) -> str:
    parts = words(text.replace("-", " "))
    has_article = len(parts) > 1 and parts[0] in ("the", "a", "an")
    return " ".join(joined(parts[has_article:])) or text


def _common_noun(text: str, type: str) -> Name:
    """Its key holds its type, so that it meets no other name. The spelling with the fewest capitals ranks highest."""
    has_article = text.lower().startswith(("the ", "a ", "an "))
    capitals = min(sum(map(str.isupper, text)), 999)
    rank = 1000 * (1 + (not has_article)) - capitals
    return Name(text, type, type, f"\0{type}\0{_bare_words(text)}", Shape.COMMON, rank)


def value_key(value: Value) -> str:
    return f"\0{value.datatype}\0{value.lexical}"


def _expanded(parts: list[str]) -> list[str]:
    if len(parts) == 1 or _EXPANDABLE.isdisjoint(parts):
        return parts
    full = [ABBREVIATIONS.get(part, part) for part in parts]
    if parts[0] in ("co", "inc", "rd", "ave"):
        full[0] = parts[0]
    if parts[-1] == "st":
        full[-1] = "street"
    for size in (2, 3):
        if len(full) > size and (short := _SPELLED_OUT.get(" ".join(full[-size:]))):
            return [*full[:-size], short]
    return full


def _as_country(name: Name, role: Role) -> bool:
    names, demonyms = countries()
    country = names.get(name.key)
    if not country and role.country and (country := demonyms.get(name.key)):
        name.country = country.name
    if country:
        name.rank = USUAL * (name.key == country.key)
        name.key, name.shape, name.kind, name.type, name.acronym = country.key, Shape.COUNTRY, "Place", "Place", ""
    return bool(country)


def _as_person(name: Name, parts: list[str]) -> None:
    name.person = person = read_person(name.text, parts)
    kept = list(person.words)
    if person.title == "female" and len(kept) == 1:
        kept.insert(0, "ms")  # Mr and Mrs Marsh are two people.
    if (all_words := [*kept, person.suffix] if person.suffix else kept) != parts:
        name.key = " ".join(_expanded(joined(all_words)))
    if is_partial(person):
        name.shape = Shape.PARTIAL
    elif len(kept) == 1 and not person.suffix and name.key.isalpha():
        name.shape = Shape.SINGLE


def _rank(name: Name) -> int:
    """Prefer the longest key; then no title, no article, mixed case and tidy spacing; then accents and full words."""
    text = name.text
    has_title = name.person is not None and (bool(name.person.title) or "," in text)
    has_article = text.startswith("the ") or (text.startswith("The ") and name.kind != "Work")
    is_plain = not (text.isupper() or text.islower()) or 0 < len(name.acronym) <= 4
    is_tidy = text.isprintable() and "  " not in text and text == text.strip() and is_normalized("NFC", text)
    length = len(text) if name.shape == Shape.COUNTRY and not name.rank else len(name.key)
    has_accents, has_full_words = not text.isascii(), len(text) >= len(name.key)
    rank = min(length, 1000)
    for merit in (not has_title, not has_article, is_plain, is_tidy, has_accents, has_full_words):
        rank = 2 * rank + merit
    return rank
