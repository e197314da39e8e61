"""What a teacher is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..records import Status
from .wanted import Wanted

if TYPE_CHECKING:
    from ..extractors.joint.model import JointModel


class Passage(NamedTuple):
    text: str
    #: The relation that it is most likely to be about.
    about: Wanted


class Entity(NamedTuple):
    names: tuple[str, ...]
    #: A built-in type or one of the schema's own. None leaves it to the student.
    type: str | None = None


class Claim(NamedTuple):
    head: str
    relation: str
    tail: str
    confidence: float = 1.0
    status: Status = "asserted"

    @property
    def is_fact(self) -> bool:
        return self.status == "asserted" and self.confidence >= 0.5


@dataclass(frozen=True)
class Label:
    text: str
    claims: tuple[Claim, ...] = ()
    entities: tuple[Entity, ...] = ()

    def record(self) -> dict[str, Any]:
        """Return a line of training data, without the fields that say what is usual."""
        facts = [
            {key: value for key, value in claim._asdict().items() if value != Claim._field_defaults.get(key)}
            for claim in self.claims
        ]
        entities = [{"names": list(names)} | ({"type": type} if type else {}) for names, type in self.entities]
        return {"text": self.text, "facts": facts, "entities": entities}

    def corrected(self, wanted: Sequence[Wanted]) -> "Label":
        """Let the user's examples overrule the teacher. One that names no ends speaks for all of a relation's."""
        claims = self.claims
        for relation in wanted:
            if stating := [each for each in relation.examples if each.text == self.text]:
                others = [claim for claim in claims if claim.relation != relation.id]
                claims = (*others, *(Claim(each.head, relation.id, each.tail) for each in stating))
            for _, *ends in (each for each in relation.not_examples if each.text == self.text):
                ruled_out = [c for c in claims if c.relation == relation.id and ends in ([c.head, c.tail], ["", ""])]
                claims = tuple(claim for claim in claims if claim not in ruled_out)
        return replace(self, claims=claims)


class Teacher(Protocol):
    #: What it is called in the report and the model card.
    name: str
    #: How many passages to give it at once.
    batch: int

    def answered(self, texts: Sequence[str]) -> list[str]:
        """Return those of the texts that an earlier run has paid for, which are to be labelled first."""
        ...

    def label(self, passages: Sequence[Passage], reader: "JointModel") -> list[Label]:
        """Return labels for the passages that it can. `reader` is the best model so far at finding their names."""
        ...

    def warnings(self) -> list[str]: ...
