"""What a wiki's templates show in a sentence. A dump has their names and values, but not their results."""

import re
from calendar import month_name
from collections.abc import Callable
from decimal import Decimal

from .prose import HOLE, raised_text

#: A template's unnamed values, and its named ones.
Render = Callable[[list[str], dict[str, str]], str]

#: Footnotes, editors' tags, pronunciations, icons and boxes, which a sentence is whole without.
_SILENT = re.compile(
    r"(?:sfn|efn|ref|harv(?!txt)|cite |citation|ipa|respell|pronunc|audio|flagicon|flagdeco|infobox|clarif|verif"
    r"|better source|unreliable|update|use |anchor|inflation[-/]fn|defaultsort|displaytitle|short description).*"
    r"|.*(?: needed|[- ]inline|[- ]stub|\?)|r|rp|cn|fact|note|notetag|#tag|who|whom|by whom|when|where|which|why|how"
    r"|vague|dubious|sic\?|dead link|failed verification|according to whom|main|see also|further|clear|-|wbr|shy|zwj"
    r"|s|strike|strikethrough|in lang|kia|pow|extinct"
)
_RANGES = re.compile(r"(-|–|to|and|or|by|x|×|\+/-|±|to about|,)(?:\(-\))?")
_NUMBER = re.compile(r"[-−+]?[\d.,]*\d(?:[-+]?\d*/\d+)?")
_UNITS = {"C": "°C", "F": "°F", "sqmi": "sq mi", "sqft": "sq ft", "cuft": "cu ft", "sqkm": "km²"}
_SCALES = {"e3": "thousand ", "e6": "million ", "e9": "billion ", "e12": "trillion "}


def template_text(name: str, arguments: Callable[[], tuple[list[str], dict[str, str]]]) -> str:
    """Return a template's words, or a `HOLE` if they are not known. `name` is in lower case."""
    if render := _INLINE.get("lang-" if name.startswith("lang-") else name):
        return render(*arguments())
    return "" if _SILENT.fullmatch(name) else HOLE


def _first_of(*keys: int | str, form: str = "{}") -> Render:
    """Return the render of a template that shows the first that it has of some values, by place or by name."""

    def render(values: list[str], named: dict[str, str]) -> str:
        given: dict[int | str, str] = {-1: "".join(values[-1:]), **dict(enumerate(values))}
        shown = (named.get(key) if isinstance(key, str) else given.get(key) for key in keys)
        return form.format(next(filter(None, shown), HOLE))

    return render


def _always(text: str) -> Render:
    return lambda *_: text


def _date(values: list[str], named: dict[str, str]) -> str:
    year, month, day = [*values, "", "", ""][:3]
    if not year.isdecimal():
        return year or HOLE
    name = month_name[int(month)] if month.isdecimal() and 1 <= int(month) <= 12 else month
    return " ".join(filter(None, (day.lstrip("0"), name, year)))


def _as_of(values: list[str], named: dict[str, str]) -> str:
    opening = "" if "bare" in named else "since " if "since" in named else "as of "
    return named.get("alt") or (opening if "lc" in named else opening.capitalize()) + _date(values, named)


def _quantity(values: list[str], named: dict[str, str]) -> str:
    """Return the given measure, with its range or its smaller units, and not what it is converted to."""
    words: list[str] = []
    for number, after in zip(values[::2], values[1::2], strict=False):
        if not (_NUMBER.fullmatch(number) or (not words and re.fullmatch(r"[\d.,]+ ?(?:[-–]|to) ?[\d.,]+", number))):
            break
        between = _RANGES.fullmatch(after)
        words += [re.sub(r"(?<=\d)\+", " ", number), between[1] if between else _unit(after)]
    return " ".join(words) or HOLE


def _unit(code: str) -> str:
    if scale := re.match(r"e\d+", code):
        return _SCALES.get(scale[0], HOLE) + _unit(code[scale.end() :])
    return _UNITS.get(code) or re.sub(r"(?<=[mt])[23]$", lambda power: raised_text(power[0], "m"), code)


def _value(values: list[str], named: dict[str, str]) -> str:
    number, *errors = values or [HOLE]
    number, _, power = number.partition("e")
    power = named.get("e", power).replace("−", "-")
    if errors:
        number += errors[0] if errors[0].startswith("(") else f" ± {errors[0]}" if len(errors) == 1 else ""
    if re.fullmatch(r"-?\d{1,9}(?:\.\d{1,15})?", number) and re.fullmatch(r"\d|1[0-2]", power):
        number = f"{Decimal(number).scaleb(int(power)):,f}"
    elif power:
        number += _times_ten([power], {})
    unit = "/".join(filter(None, (named.get("u") or named.get("ul"), named.get("up") or named.get("upl"))))
    return f"{named.get('p', '')}{number}{named.get('s', '')} {unit}".rstrip()


def _times_ten(values: list[str], named: dict[str, str]) -> str:
    return f"×10{raised_text(''.join(values[:1]), '10') or HOLE}"


def _fraction(values: list[str], named: dict[str, str]) -> str:
    *whole, above, below = ["1", *values] if len(values) == 1 else values or ["", ""]
    return " ".join(["", *whole, f"{above}/{below}"])  # The space parts it from a whole number before it.


def _link_abroad(values: list[str], named: dict[str, str]) -> str:
    has_language_first = len(values) > 1 and re.fullmatch("[a-z]{2,3}", values[0])
    return _first_of("lt", 1 if has_language_first else 0)(values, named)


_INLINE: dict[str, Render] = {
    name: render
    for names, render in (
        ("convert,cvt", _quantity),
        ("val", _value),
        ("e,x10^", _times_ten),
        ("frac,sfrac,fraction", _fraction),
        ("birth date,birth date and age,bda,dob,death date,death date and age,dda,date,dts", _date),
        ("start date,end date,start date and age,film date", _date),
        ("birth year and age,death year and age,birth-date,death-date,birth-date and age,start-date", _first_of(0)),
        ("oldstyledate", lambda values, _: ", ".join(values[:2])),
        ("as of,asof", _as_of),
        ("w,wp,wikipedia link,wikt,wiktionary link,pagelink,no redirect,color,colour,sort,script", _first_of(1, 0)),
        ("lang,langx,rtl-lang,wikt-lang", _first_of("text", 1)),
        ("transl,transliteration,tlit,resize,font color", _first_of(-1)),
        ("ill,interlanguage link,interlanguage link multi,illm", _link_abroad),
        ("nihongo,nihongo3", _first_of(0, 2, 1)),
        ("zh,lang-zh", _first_of("c", "s", "t", "p", 0)),
        ("lang-,nowrap,nobr,nobreak,small,smaller,big,larger,large,sc,smallcaps,small caps,em,strong", _first_of(0)),
        ("abbr,tooltip,formatnum,nts,u,underline,nobold,noitalic,var,mvar,math,sub,code,mono,ipa link", _first_of(0)),
        ("proper name,not a typo,visible anchor,vanchor,citation needed span,cns,keypress,vr", _first_of("text", 0)),
        ("flag,flagu,flagcountry,flag country", _first_of("name", 0)),
        ("quote,blockquote,cquote,bquote,quotation,poem quote", _first_of("text", "quote", 0, form=" {} ")),
        ("angbr", _first_of(0, form="⟨{}⟩")),
        ("sup", _first_of(0, form="\x02{}\x03")),
        ("sic,chem,linktext", lambda values, _: "".join(values)),
        ("sortname,ship", lambda values, _: " ".join(filter(None, values[:2]))),
        ("circa,c.,ca", lambda values, _: f"c. {' – '.join(values[:2])}"),
        *((name, _first_of(0, form=f"{name.upper()} {{}}")) for name in ("uss", "hms", "hmas", "rms", "ss", "mv")),
        ("us$,usd", _first_of(0, form="US${}")),
        ("gbp,£", _first_of(0, form="£{}")),
        ("eur,euro,€", _first_of(0, form="€{}")),
        ("snd,snds,spnd,spaced ndash,spaced en dash,dash", _always(" – ")),
        ("ndash,en dash,endash", _always("–")),
        ("mdash,mdashb,em dash,emdash", _always("—")),
        ("nbsp,space,spaces,thinsp,br,break", _always(" ")),
        ("',`", _always("'")),
        ("'s", _always("'s")),
        ("' \",'\"", _always("'\"")),
        ('-"', _always('"')),
        ("=", _always("=")),
        ("!", _always("|")),
    )
    for name in names.split(",")
}
