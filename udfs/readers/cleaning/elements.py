"""What an HTML element is, by its tag and by the names and styles that its author gave it."""

import re
from collections import Counter
from enum import Enum, auto
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser


class Kind(Enum):
    PLAIN = auto()
    #: Not shown until a script runs, if ever.
    HIDDEN = auto()
    #: Struck out, a placeholder, a footnote or a menu: never part of the text.
    ABSENT = auto()
    RAISED = auto()
    #: What surrounds an article. Such names are also given to the wrappers of whole pages.
    FURNITURE = auto()
    #: Captions and readers' comments: furniture that may be running text.
    REMARK = auto()
    CODE = auto()
    ARTICLE = auto()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = _words("h1 h2 h3 h4 h5 h6")
BLOCKS = HEADINGS | _words(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form header hgroup hr legend li main menu nav noscript ol p pre section summary table td th tr ul"
)
ABSENT_TAGS = _words(
    "-comment script style template title svg img iframe object embed video audio canvas noembed noframes input "
    "textarea select datalist del s strike rt rp annotation annotation-xml"
)
_TAGS = {
    **dict.fromkeys(("nav", "menu", "aside", "footer", "header", "dialog", "form"), Kind.FURNITURE),
    **dict.fromkeys(("figcaption", "caption"), Kind.REMARK),
    **dict.fromkeys(("article", "main"), Kind.ARTICLE),
    "sup": Kind.RAISED,
}
_ROLES = {
    **dict.fromkeys(_words("navigation menu menubar note tooltip doc-noteref doc-pagebreak deletion"), Kind.ABSENT),
    **dict.fromkeys(_words("doc-footnote doc-endnotes doc-bibliography"), Kind.ABSENT),
    **dict.fromkeys(_words("banner complementary contentinfo dialog alertdialog search"), Kind.FURNITURE),
    "main": Kind.ARTICLE,
}
_HIDDEN_CLASSES = _words("hidden hide d-none is-hidden invisible")
_ABSENT_CLASSES = _words(
    "sr-only visually-hidden visuallyhidden screen-reader-text element-invisible offscreen placeholder strike "
    "strikethrough line-through tooltiptext tooltip-text sidenote marginnote footnote-definition footnotes "
    "footnote footnote-ref footnote-reference fnref noteref "
    "show-for-sr a11y-hidden assistive-text material-icons tooltip-content pagenum pageno page-number "
    # MediaWiki's names, which many other sites use too.
    "references reflist refbegin hatnote navbox infobox toc printfooter catlinks mw-jump mw-jump-link mw-editsection "
    "ipa sortkey ambox sitesub coordinates"
)
#: The many spellings of a class for text that only a screen reader gets.
_UNSIGHTED = re.compile(r"visually-?_?hidden|hidden-?_?visually|screen-?_?reader-?_?(?:only|text)|sronly", re.I)
_RAISED_CLASSES = _words("sup super superscript fn ref reference")
_FURNITURE = re.compile(
    r" (?:nav|navbar|navigation|menu|breadcrumbs?|sidebar|footer|masthead|rail|pagination|pager|toolbar|noprint"
    r"|shar(?:e|ing)\w*|social|related\w*|recommend\w+|popular|trending|promo\w*|teasers?|sponsor\w*|advert\w*|ads?"
    r"|newsletter|subscribe|subscription|signup|sign up|login|cookies?|consent|gdpr|modal|popup|cta|disclaimer"
    r"|outbrain|taboola"
    r"|byline|dateline|timestamp|meta|tags|author (?:bio|box|info|desc\w*|about)|about author|copyright|read more) "
)
_REMARK = re.compile(r" (?:comments?|commentlist|disqus|respond|\w*caption|credits?|thumb|gallery|slideshow) ")
_ARTICLE = re.compile(r" (?:article|entry|post|story) ?(?:body|content|text) ")
#: A class that tells a state or a topic, as "has-sidebar" and "tag-social" do, does not say what its element is.
_STATE = re.compile(r"(?<!\S)(?:has|no|with|without|is|tag|category|topic)[-_]\S*")
_UNSEEN = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all"
    r"|(?:left|text-indent)\s*:\s*-\d{4,}px)",
    re.I,
)
#: Layouts set these on containers too, whose children set them back.
_FADED = re.compile(r"(?<![\w-])(?:font-size|opacity)\s*:\s*0(?:px|pt|em|%)?\s*(?:[;!]|$)", re.I)
_RULE = re.compile(r"(?<![^{}])([^{}]*+)\{((?:[^{}]++|\{[^{}]*+\})*+)\}")
_LARGEST_SHEET = 4000


def kind_of(tag: str, attributes: dict[str, str | None], sheet: dict[str, str]) -> Kind:
    """Return what an element is. `sheet` is the page's `class_styles`."""
    if not attributes:
        return _TAGS.get(tag, Kind.PLAIN)
    get = attributes.get
    if get("hidden", "until-found") != "until-found" or (get("aria-hidden") == "true" and tag in BLOCKS):
        return Kind.HIDDEN
    classes, name, style = get("class") or "", get("id") or "", get("style") or ""
    if sheet:
        style = ";".join([style, sheet.get(f"#{name}", ""), *(sheet.get(f".{one}", "") for one in classes.split())])
    if style and (kind := _styled(style, tag in BLOCKS and tag != "p")):
        return kind
    if get("itemprop") == "articleBody":
        return Kind.ARTICLE
    return _ROLES.get(get("role") or "") or _named(tag, classes, name if tag in BLOCKS and tag != "section" else "")


def class_styles(tree: LexborHTMLParser) -> dict[str, str]:
    """Return the rules of a page's own short style sheets that hide, strike out or raise one class or id outright."""
    sheets = (style.text() for style in tree.css("head > style:not([media]), body > style"))
    source = re.sub(r"/\*.*?\*/", "", "".join(sheet for sheet in sheets if len(sheet) < _LARGEST_SHEET), flags=re.S)
    if len(source) > _LARGEST_SHEET or not re.search("none|hidden|line-through|super", source):
        return {}
    styles, uses = {}, Counter(re.findall(r"[.#][\w-]+", source))
    for selectors, style in _RULE.findall(source):
        for selector in selectors.split(",") if "{" not in style and _styled(style, True) else ():
            simple = re.fullmatch(r"\s*(?:span|div|p)?([.#][\w-]+)\s*", selector)
            # A second rule for the same name may undo the first, on a wider screen or after a click.
            if simple and uses[simple[1]] == 1:
                styles[simple[1]] = style
    return styles


@lru_cache(maxsize=1024)
def _styled(style: str, is_container: bool) -> Kind | None:
    if _UNSEEN.search(style) or (not is_container and _FADED.search(style)):
        return Kind.HIDDEN
    if "line-through" in style:
        return Kind.ABSENT
    return (
        Kind.RAISED
        if not is_container and re.search(r"vertical-align\s*:\s*super|(?<![\w-])top\s*:\s*-0?\.\d+em", style)
        else None
    )


@lru_cache(maxsize=8192)
def _named(tag: str, classes: str, name: str) -> Kind:
    names = f"{classes} {name}".lower().split()
    if not _ABSENT_CLASSES.isdisjoint(names) or _UNSIGHTED.search(classes):
        return Kind.ABSENT
    if not _HIDDEN_CLASSES.isdisjoint(names) and not re.search(r"[-:](?:block|flex|inline|grid)|visible-", classes):
        return Kind.HIDDEN
    if tag not in BLOCKS and tag != "a" and not _RAISED_CLASSES.isdisjoint(names):
        return Kind.RAISED
    if tag in _TAGS:
        return _TAGS[tag]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", _STATE.sub("", f" {classes} {name} ")).lower()
    if _REMARK.search(spaced):
        return Kind.REMARK
    if _FURNITURE.search(spaced) and not re.search(" (?:embed|quote|tweet)", spaced):
        return Kind.FURNITURE
    return Kind.ARTICLE if _ARTICLE.search(spaced) else Kind.PLAIN
