"""Which names in one document are one entity."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from .acronyms import abbreviates, definitions, initials
from .aliases import is_short_form, read_alias
from .context import Context
from .firms import is_office, is_trade_after
from .lexicon import listed
from .name import PRESENT_RANK, Name, Shape, digest
from .notes import LONE, Mark, Note, mark, node_of, own_notes
from .people import Person, drops_middle_names, fits, handles, is_given_only
from .pins import Pins
from .records import LIKELY, Record
from .renaming import may_rename, other_names
from .roles import BITS
from .spelling import acronym
from .votes import Tally, vote

#: A word that more people than this bear in one document singles out none of them.
_CROWD = 200
#: Two organizations that agree in one of these, and in the start of their names, are one.
_TELLING = ("P169", "P488", "P112", "P571")


class Document:
    """The names of one document. `nodes` gives each one's node, and `notes` what the other documents need to hear."""

    def __init__(self, source: str, id: str, records: Sequence[Record], pins: Pins) -> None:
        self._records, self._pins = records, pins
        self._counts = counts = Counter([name for record in records for name in record[:2]])
        self._likely = Counter([name for record in records if record.confidence >= LIKELY for name in record[:2]])
        self._fuller: dict[Name, Name] = {}
        #: Short names, each with the name that it stands for here and may stand for elsewhere.
        self._defined: list[tuple[Name, Name]] = []
        #: The names that a sentence gives another for.
        self._renamed: set[Name] = set()
        self._mentions = {
            (name, mention)
            for head, tail, _, head_mention, tail_mention, _, _, _ in records
            if head_mention or tail_mention
            for name, mention in ((head, head_mention), (tail, tail_mention))
            if mention and mention != name.text and name.shape not in (Shape.VALUE, Shape.COMMON)
        }
        self._join_people()
        if len({name.key for name in counts}) < len(counts):
            self._join_kinds()
        self._join_legal_forms()
        self._join_leads()
        self._join_acronyms()
        self._join_other_names()
        free = self._free()
        self.nodes = {name: name.node or node_of(name, source, id) for name in free}
        #: The names whose `own_notes` are the same in every document, and so left to the caller, and if each is likely.
        self.plain = [(name, name in self._likely) for name in free if name.node]
        self.notes: set[Note] = set()
        if self._fuller or self._mentions or self._defined:
            self.nodes |= {name: self.nodes[self._root(name)] for name in self._fuller}
            self.notes.update(self._alias_notes())
        if len(self.plain) < len(free):
            local = (own_notes(name, self.nodes[name], name in self._likely) for name in free if not name.node)
            self.notes.update(self._ties(), *local)
        self.notes.update(self._firm_ties())
        self.context = Context(records, {name: self._root(name) for name in counts})
        self.notes.update(Note(self.nodes[name], name="", detail=clue) for name, clue in self.context.all_clues())

    def _free(self) -> list[Name]:
        return [name for name in self._counts if name not in self._fuller]

    def _root(self, name: Name) -> Name:
        while name in self._fuller:
            name = self._fuller[name]
        return name

    @cached_property
    def _likely_keys(self) -> set[str]:
        return {name.key for name in self._likely}

    def _of_likely(self, found: list[Name]) -> list[Name]:
        return [name for name in found if name.key in self._likely_keys]

    def _only(self, found: list[Name]) -> Name | None:
        """Return the entity that these names all are, if they are one. A doubtful name is no rival to a likely one."""
        roots = [self._root(name) for name in self._of_likely(found) or found]
        return min(roots, key=self._order) if len({root.key for root in roots}) == 1 else None

    def _order(self, name: Name) -> tuple[bool, bool, int, str, str, int]:
        return not name.kind, name not in self._likely, -name.rank, name.text, name.type, name.barred

    def _join_people(self) -> None:
        """Join a short name to the only person here whom it fits."""
        people = {name: name.person for name in self._counts if name.person}
        if not people:
            return
        index: dict[str, list[Name]] = defaultdict(list)
        for name, person in people.items():
            for word in handles(person):
                index[word].append(name)
        # A short name shares its first or its last word with a fuller one.
        shorts = {name: one for name, one in people.items() if index[one.words[0]][1:2] or index[one.words[-1]][1:2]}
        untyped = (name for name in self._counts if name.key in index and self._is_surname(name, index))
        shorts |= {name: Person((name.key,)) for name in untyped}
        # The fullest first, so that Alan Shepard and Alan B. Shepard are one before Shepard looks at them.
        for name in sorted(shorts, key=lambda name: _size(shorts[name]), reverse=True):
            short = shorts[name]
            whole_words = (index[word] for word in short.words if len(word) > 1 or not word.isascii())
            near = min(whole_words, key=len, default=[])
            if name.pinned or len(near) > _CROWD:
                continue
            found = [other for other in near if other is not name and fits(short, people[other])]
            found = [other for other in found if _size(people[other]) > _size(short)]
            if name.shape != Shape.PARTIAL and name.key in self._likely_keys:
                found = self._of_likely(found)  # Or "Astronaut Alan Shepard" would take him from the other documents.
            full = self._only(found) if found else None
            if (
                full
                and not is_given_only(short, people[full])
                and not any(frozenset((name.key, other.key)) in self._related for other in found)
            ):
                self._fuller[name] = full
                if name.shape == Shape.FULL and drops_middle_names(short, people[full]):
                    self._defined.append((name, full))

    def _is_surname(self, name: Name, index: dict[str, list[Name]]) -> bool:
        """Return whether a word of no known type ends the name of a person here, and is not known for more."""
        if name.type or name.person or name.barred & BITS["Person"]:
            return False
        ends_one = any(other.key.endswith(f" {name.key}") for other in index[name.key][:_CROWD])
        return ends_one and name.key not in listed("plain_places") and name.key not in self._things

    @cached_property
    def _things(self) -> set[str]:
        sure = (name for name in self._counts if name in self._likely or name.key not in self._likely_keys)
        return {name.key for name in sure if name.kind not in ("Person", "")}

    @cached_property
    def _related(self) -> set[frozenset[str]]:
        """The pairs of keys that a likely record relates, and so tells apart: Whitlock, father of Susan Whitlock."""
        likely = (record for record in self._records if record.confidence >= LIKELY)
        return {frozenset((record.head.key, record.tail.key)) for record in likely}

    def _join_kinds(self) -> None:
        """Give a name that has no type, or a rare one, the type that it mostly has here."""
        spellings: dict[str, list[Name]] = defaultdict(list)
        for name in self._free():
            spellings[name.key].append(name)
        for names in spellings.values():
            if len(names) == 1 or any(name.pinned for name in names):
                continue
            tallies: dict[str, Tally] = defaultdict(Tally)
            for name in names:
                tallies[name.kind].add(
                    self._likely[name] or self._counts[name], name.barred, mark(name), name in self._likely
                )
            winners = vote(tallies)
            best = {name.kind: name for name in sorted(names, key=self._order, reverse=True)}
            self._fuller |= {name: best[winners[name.kind]] for name in names if winners[name.kind] != name.kind}

    def _join_legal_forms(self) -> None:
        """Join Acme to Acme Corp."""
        fuller: dict[str, list[Name]] = defaultdict(list)
        for name in self._counts:
            if name.stem:
                fuller[name.stem].append(name)
        for name in self._free() if fuller else ():
            if name.key in fuller and (full := self._only(fuller[name.key])) and self._is_company(name, full):
                self._join(name, full)

    def _is_company(self, name: Name, full: Name) -> bool:
        if name.type or name.key in listed("plain_places") or name.key in self._things:
            return name.type == "Organization"
        return not name.person and frozenset((name.key, full.key)) not in self._related

    def _join_leads(self) -> None:
        """Join Nissan to Nissan Motor, and Pernod to Pernod Ricard if no other name here begins with it."""
        leads = {name.lead for name in self._counts}
        for name in [name for name in self._free() if name.key in leads and name.kind == "Organization"]:
            longer = [other for other in self._counts if other.key.startswith(f"{name.key} ")]
            trading = [other for other in longer if other.lead and is_trade_after(name.key, other.key)]
            full = self._only(trading or ([] if name.acronym else longer))
            if full and full.lead == name.key and frozenset((name.key, full.key)) not in self._related:
                self._join(name, full)

    def _join_other_names(self) -> None:
        """Join the name after "formerly", "known as" or "née" to the one before it."""
        sentences = {record.sentence for record in self._records if record.sentence and may_rename(record.sentence)}
        names = [name for name in self._likely if name.shape == Shape.FULL and not name.region] if sentences else []
        for sentence in sorted(sentences):
            for name, text in other_names(sentence, sorted(names, key=self._order)):
                other = read_alias(name.text, name.type, text)
                if not other or other.shape != Shape.FULL or other.region or self._pins.separates(name.text, text):
                    continue
                self._renamed.add(name)
                self._mentions.add((name, text))
                self._defined.append((other, name))
                for used in self._free():
                    if used.key == other.key and used.kind in (name.kind, ""):
                        self._join(used, self._root(name))

    def _join_acronyms(self) -> None:
        """Join an acronym to the name that a sentence defines it by, or else to the only one with its initials."""
        stated = self._stated()
        shorts = [
            name for name in self._counts if name.acronym and name.shape == Shape.FULL and name not in self._fuller
        ]
        guessed: dict[str, list[Name]] = defaultdict(list)
        for name in self._spelled_out() if shorts else ():
            for letters in initials(name.text):
                guessed[letters].append(name)
        for name in shorts:
            found = stated.get(name.acronym) or [full for full in guessed[name.acronym] if _may_stand_for(name, full)]
            if found and (full := self._only(found)):
                self._join(name, full)

    def _spelled_out(self) -> list[Name]:
        return [name for name in self._counts if not name.acronym and name.shape in (Shape.FULL, Shape.COUNTRY)]

    def _stated(self) -> dict[str, list[Name]]:
        """Return the names that sentences define, by their acronyms' letters, and make the acronyms their aliases."""
        stated: dict[str, list[Name]] = defaultdict(list)
        names: dict[str, Name] = {}
        for sentence in {record.sentence for record in self._records if record.sentence and "(" in record.sentence}:
            for short, texts in definitions(sentence):
                names = names or {_bare(name.text): name for name in sorted(self._spelled_out(), key=self._order)}
                name = next((names[text] for text in map(_bare, texts) if text in names), None)
                if name and abbreviates(letters := acronym(short), name.text):
                    stated[letters].append(name)
                    self._mentions.add((name, short))
        return stated

    def _join(self, name: Name, full: Name) -> None:
        if full.key != name.key:
            self._defined.append((name, full))
            if not name.pinned:
                self._fuller[name] = full

    def _alias_notes(self) -> Iterator[Note]:
        for name in self._fuller:
            rank = min(name.rank, self._root(name).rank - 1)
            yield Note(self.nodes[name], name=name.text, rank=rank, likely=name in self._likely)
        for name in self._renamed.difference(self._fuller):
            yield Note(self.nodes[name], name=name.text, rank=name.rank + PRESENT_RANK, likely=True)
        defined = list(self._defined)
        for name, mention in self._mentions:
            if alias := read_alias(name.text, name.type, mention):
                yield Note(self.nodes[name], name=alias.text)
                if is_short_form(alias, name):
                    defined.append((alias, name))
        for short, full in defined:
            root = self._root(full)
            if root.shape in (Shape.FULL, Shape.COUNTRY) and root.key != short.key:
                claim = Note(self.nodes[root], digest(short.key), root.kind, _claim(short, root))
                yield claim._replace(detail=digest(root.key), likely=root.key in self._likely_keys)

    def _firm_ties(self) -> Iterator[Note]:
        """Note who leads or founded an organization, for its own name and for the one that it may be shortened to."""
        for head, tail, relation, _, _, _, confidence, _ in self._records:
            if relation in _TELLING and confidence >= LIKELY and head.kind == "Organization":
                firm, said = self._root(head), digest(relation, self._root(tail).key)
                for key in filter(None, (firm.key, firm.lead)):
                    yield Note(self.nodes[firm], digest(key), mark=Mark.TIE, detail=said)

    def _ties(self) -> Iterator[Note]:
        """Note what is said of a person's lone name, by which another document's may be known for the same."""
        for record in self._records:
            for end, name, other in (("head", record.head, record.tail), ("tail", record.tail, record.head)):
                if name.shape not in LONE or name in self._fuller or mark(name) == Mark.MONONYM:
                    continue
                # Many a Smith shares a town, a year or a trade: for those, only the same sentence will do.
                telling = other.kind in ("Person", "Work", "Organization") and record.confidence >= LIKELY
                if telling or record.sentence:
                    said = digest(end, record.relation, other.key, "" if telling else record.sentence or "")
                    yield Note(self.nodes[name], digest(name.key), mark=Mark.TIE, detail=said)


def _size(person: Person) -> int:
    return len(" ".join((*person.words, person.suffix)))


def _bare(text: str) -> str:
    return text.casefold().removeprefix("the ")


def _may_stand_for(short: Name, full: Name) -> bool:
    """Return whether initials alone may join these."""
    is_chance = full.person and len(short.acronym) == 2 and short.kind != "Person"
    return len({short.kind, full.kind} - {""}) < 2 and not is_chance


def _claim(short: Name, full: Name) -> str:
    if short.key == full.lead:
        return Mark.SHORTENED
    if is_office(short.key):
        return Mark.RIVAL
    if not short.acronym or short.key == full.stem:
        return Mark.FULLER
    return Mark.EXPANSION if len(short.acronym) > 2 or full.kind in ("Organization", "") else Mark.RIVAL
