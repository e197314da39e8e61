"""What a page or a Markdown file says of itself: its title, its date of publication and its address."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ..dates import iso_date

_PUBLISHED = ("article:published_time", "og:article:published_time", "og:published_time", "datepublished")
#: Names that some sites give to the day of the last change instead.
_DATED = (
    *("citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued", "parsely-pub-date"),
    *("article:published", "article.published", "pubdate", "publishdate", "publish-date", "publish_date"),
    *("publication_date", "sailthru.date", "dcterms.created", "dcterms.date", "dc.date", "date"),
)
_PUBLISHED_IN_BODY = ":is([itemprop~=datePublished], time:is([pubdate], .published, .dt-published, .entry-date))"
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.S)
_FIELD = re.compile(r"""^([\w-]+) *[:=] *(?:"(.*)"|'(.*)'|[>|][-+]?((?:\n +.*)+)|(.*?)(?: +#.*)?) *$""", re.M)


def page_title(tree: LexborHTMLParser) -> str:
    """Return the headline. A page's own title usually adds the site's name to it, and a logo may be a heading."""
    named = next(map(_text, tree.css("title:not(svg *)")), "")
    headings = [*filter(None, map(_text, tree.tags("h1")))]
    headline = max(filter(named.startswith, headings), key=len, default="")
    return headline or re.split(" [|·»] ", named)[0] or next(iter(headings), "")


def page_date_and_url(tree: LexborHTMLParser) -> tuple[str | None, str | None]:
    """Return the day on which a page was published, and its canonical address."""
    metas: dict[str, str | None] = {}
    for meta in tree.tags("meta"):
        get = meta.attributes.get
        for name in filter(None, (get("property"), get("name"), get("itemprop"))):
            metas.setdefault(name.lower(), get("content"))
    links = (link.attributes for link in tree.tags("link"))
    canonical = (link.get("href") for link in links if (link.get("rel") or "").lower() == "canonical")
    url = _first_url([*canonical, metas.get("og:url")])
    if (metas.get("generator") or "").startswith("MediaWiki"):
        return None, url  # A wiki's page gives the day of its first draft.
    return first_date(_dates(tree, metas)), url


def front_matter(source: str) -> tuple[str | None, str | None, str | None]:
    """Return the title, date and URL among the top-level fields of a Markdown file's YAML or TOML header."""
    header = _FRONT_MATTER.match(source)
    fields = {
        re.sub("[-_]", "", name.lower()): " ".join("".join(value).split())
        for name, *value in reversed(_FIELD.findall(header[2] if header else ""))
    }
    date = first_date(map(fields.get, ("publishdate", "pubdate", "published", "publishedat", "datepublished", "date")))
    url = _first_url(map(fields.get, ("canonicalurl", "canonical", "url", "permalink", "link", "source")))
    return fields.get("title"), date, url


def first_date(values: Iterable[Any]) -> str | None:
    """Return the first value that is a date, with or without a time of day, as an ISO date."""
    dates = (iso_date(value) for value in values if isinstance(value, str))
    # Publishing systems write the first day of their calendar for "unknown".
    return next((date for date in dates if date and date != "1970-01-01"), None)


def _dates(tree: LexborHTMLParser, metas: dict[str, str | None]) -> Iterator[Any]:
    """Yield what may be a page's date, the surest first."""
    yield from map(metas.get, _PUBLISHED)
    for script in tree.tags("script"):
        if script.attributes.get("type") == "application/ld+json":
            try:
                yield from _linked_dates(json.loads(script.text(), strict=False))
            except (ValueError, RecursionError):
                continue
    yield from map(metas.get, _DATED)
    for element in tree.css(f"{_PUBLISHED_IN_BODY}:not(aside *, .comment *, #comments *)"):
        yield element.attributes.get("datetime") or element.attributes.get("content") or element.text()


def _linked_dates(data: Any) -> Iterator[Any]:
    """Yield the dates in JSON-LD of the page itself, and not of a book, video or comment that it holds."""
    for item in data if isinstance(data, list) else [data]:
        if isinstance(item, dict):
            if re.search("Article|Posting|Page|Report|Release|Review|None", str(item.get("@type"))):
                yield item.get("datePublished")
            yield from _linked_dates(item.get("@graph") or item.get("mainEntity"))


def _first_url(values: Iterable[str | None]) -> str | None:
    return next((url for value in values if re.fullmatch(r"https?://\S+", url := (value or "").strip())), None)


def _text(node: LexborNode) -> str:
    return " ".join(node.text().split())
