from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.conf.schema import TYPES, wikidata_schema
from factmill.models.resolution.blocks import Heard, link_block
from factmill.models.resolution.document import Document, Record
from factmill.models.resolution.name import read_name
from factmill.models.resolution.notes import own_notes
from factmill.models.resolution.pins import Pins
from factmill.models.resolution.roles import Relations
from factmill.models.resolution.spelling import without_marks

WORDS = "Alan Ann A. S Marsh MARSH Mr Mrs Jr. V the Acme Corp Ltd AM AC ( ) , US Jordan Indian 1 May 1999 山田 太郎 . -"
names = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=3).map(" ".join) | st.text(min_size=1, max_size=4)
ends = st.tuples(names, st.sampled_from([None, None, "Person", "Person", "Gene", *TYPES]))
records = st.tuples(
    ends, ends, st.sampled_from(["P17", "P19", "P569", "knows"]), st.none() | names, st.sampled_from([0.1, 0.9])
)
RELATIONS = Relations(wikidata_schema())


def read(rows):
    """Return each end's node, the document's notes, and the links that its blocks make of them."""
    known, made = {}, []
    for head, tail, relation, mention, confidence in rows:
        both = [(*end, role) for end, role in zip((head, tail), RELATIONS.roles(relation), strict=True)]
        pair = [known.setdefault(end, read_name(*end)) for end in both]
        made.append(Record(*pair, relation, mention, None, f"{head[0]} ({tail[0]})", confidence))
    document = Document("source", "id", made, Pins())
    own = (note for name, likely in document.plain for note in own_notes(name, name.node, likely))
    notes = Counter([*document.notes, *own])
    links = set()
    for block in {note.block for note in notes} - {None}:
        heard = [
            Heard(note.node, *note[2:6], note.likely, count) for note, count in notes.items() if note.block == block
        ]
        links.update(link_block(block, heard, Pins()))
    return {end: document.nodes[name] for end, name in known.items()}, notes, links


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(records, min_size=1, max_size=10), st.randoms(use_true_random=False))
def test_any_names_in_any_order(rows, chance):
    nodes, notes, links = read(rows)
    assert {(node, without_marks(text)) for (text, *_), node in nodes.items()} <= {
        (note.node, note.name) for note in notes
    }
    assert len(dict(links)) == len(links)
    assert read(chance.sample(rows, len(rows))) == (nodes, notes, links)
