"""The default model's recipe: two rounds of teachers fill in the public sets' labels, which a small model learns."""

import gzip
import logging
import pickle
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from tokenizers import Tokenizer
from torch.nn import Dropout

from factmill.conf.errors import UsageError
from factmill.conf.schema import wikidata_schema

from ..extractors.joint.confidence import Calibration
from ..extractors.joint.extractor import JointExtractor, page_of
from ..extractors.joint.model import JointModel
from ..extractors.joint.teach import fill_labels
from ..extractors.joint.train import calibrate, train
from ..folder import ModelFolder
from ..nn.base import DEFAULT_BASE, TOKENIZER, find_base
from ..records import Document
from ..text.windows import Windower
from ..training.examples import Example
from ..training.loop import Schedule
from ..training.mixture import Source
from . import public_sets
from .markup import written_examples
from .verdicts import corrected

log = logging.getLogger("factmill")
Sets = dict[str, list[Example]]
#: A stage's phases: each a schedule, and each set's share of the text that is read.
Stage = Sequence[tuple[Schedule, dict[str, float]]]

TEACHER = "FacebookAI/roberta-base"
TEACHERS = 3
CORPORA = {"wikipedia-jsonl": "openings", "wikipedia-extracted": "articles", "wikinews": "news"}

FIRST_ROUND: Stage = (
    (Schedule(1500, 4096, 8e-5), {"docred": 8, "entities": 3, "re-docred": 3, "written": 3, "gum": 1, "few-nerd": 2}),
    (Schedule(300, 4096, 4e-5), {"re-docred": 12, "written": 4, "entities": 2, "gum": 1, "few-nerd": 1}),
)
SECOND_ROUND: Stage = (
    (
        Schedule(2000, 4096, 1e-4),
        {"docred": 7, "entities": 2, "re-docred": 2, "written": 3, "gum": 0.5, "few-nerd": 1, "fewrel": 3, "web": 1.5},
    ),
    (Schedule(250, 4096, 3e-5), {"re-docred": 10, "written": 4, "docred": 3, "web": 2, "fewrel": 1}),
)
_OPENINGS = {"docred": 20, "entities": 5, "openings": 15}
_SENTENCES = {"written": 10, "fewrel": 6, "web": 3.5, "few-nerd": 3, "gum": 0.8}
STUDENT: Stage = (
    (Schedule(7150, 1024, 2.5e-4), _OPENINGS | _SENTENCES | {"judged": 8, "re-docred": 5, "articles": 4, "news": 1}),
    (
        Schedule(800, 1024, 6e-5),
        {"judged": 6, "written": 2.5, "re-docred": 3, "web": 0.7, "fewrel": 0.5, "unjudged": 5},
    ),
)
#: The chances that an example of a set has its names swapped, and that a short one is joined to another.
_AUGMENTATION = {"written": (0.8, 0.3), "web": (0.4, 0.1), "fewrel": (0.3, 0.3), "judged": (0.5, 0.0)}
_OTHERWISE = (0.3, 0.0)


def labelled_sets(folder: Path) -> tuple[Sets, Sets]:
    """Return the sets to train on, and the parts of them that are kept back for tuning."""
    re_docred, web, written = public_sets.re_docred(folder), public_sets.knowledgenet(folder), written_examples()
    tuning = {
        "re-docred": re_docred[:50],
        "web": [example for example in web if _one_in(8, example.text)],
        "written": [example for example in written if _one_in(12, example.text)],
    }
    sets = {
        "re-docred": re_docred,
        "web": web,
        "written": written,
        "docred": public_sets.docred_facts(folder),
        "entities": public_sets.docred_entities(folder),
        "fewrel": list(public_sets.fewrel(folder)),
        "few-nerd": list(public_sets.few_nerd(folder)),
        "gum": list(public_sets.gum(folder)),
    }
    kept_back = {example.text for examples in tuning.values() for example in examples}
    return {name: [each for each in examples if each.text not in kept_back] for name, examples in sets.items()}, tuning


def is_kept_back(document: Document) -> bool:
    """A quarter of the corpora's documents are never trained on, so that facts from them can be judged."""
    return _one_in(4, document.title)


def passages(documents: Iterable[Document], windower: Windower) -> Iterator[Example]:
    """Cut documents into unlabelled examples as extraction would, a third of them without their title."""
    for document in documents:
        if not is_kept_back(document):
            page = page_of(document)
            for window in windower.windows(page.text, page.sentences, page.title_end):
                body = window.offsets[1:-1][window.offsets[1:-1, 0] >= page.title_end]
                if len(body):
                    text = page.text[body[0, 0] : body[-1, 1]]
                    title = "" if _one_in(3, text) else page.text[: page.title_end]
                    yield Example(f"{title}\n\n{text}".lstrip(), complete=frozenset())


def trained(base: str, stage: Stage, sets: Sets, seed: int, work: Path) -> JointModel:
    """Train a model from `base`, going on from the checkpoints in `work`."""
    work.mkdir(parents=True, exist_ok=True)
    model = JointModel.start(find_base(base), wikidata_schema())
    if stage is STUDENT:
        # It reads most of its text once, so dropout would only slow it down.
        for layer in model.network.modules():
            if isinstance(layer, Dropout):
                layer.p = 0.0
    for phase, (schedule, shares) in enumerate(stage):
        sources = [Source(sets[name], share, *_AUGMENTATION.get(name, _OTHERWISE)) for name, share in shares.items()]
        schedule = replace(schedule, seed=1_000_000 * seed + 100_000 * phase, checks=4)
        # Fifty documents are too few to choose a checkpoint by, so each phase ends on its last.
        train(model, sources, schedule, checkpoint=work / f"phase-{phase}.pt")
    return model


def filled(teachers: Sequence[JointModel], sets: Sets) -> Sets:
    """Return the sets with the labels that they lack, from the teachers' averaged logits."""
    first, *others = teachers
    runner, windower = first.runner(*others), first.windower()
    return {
        name: examples if name == "written" else list(fill_labels(examples, runner, windower, first.schema))
        for name, examples in sets.items()
    }


def with_verdicts(sets: Sets) -> tuple[Sets, list[Example]]:
    """Add the sets "judged" and "unjudged", and return the judged passages that are kept back for tuning."""
    judged = list(corrected(example for name in CORPORA.values() for example in sets[name]))
    texts = {example.text for example in judged}
    sets = {name: [each for each in examples if each.text not in texts] for name, examples in sets.items()}
    # The teachers take too many guesses for statements, so the last phase does not learn that from them.
    unjudged = [replace(each, complete=each.complete - {"stated"}) for name in _OPENINGS for each in sets[name]]
    added = {"judged": [each for each in judged if not _one_in(7, each.text)], "unjudged": unjudged}
    return sets | added, [each for each in judged if _one_in(7, each.text)]


def finish(model: JointModel, tuning: Sets, out: Path) -> ModelFolder:
    """Save the student, calibrated as it will run: in int8."""
    model.calibration = Calibration()
    extractor = cast(JointExtractor, model.save(out).load(threads=1))
    model.calibration = calibrate(extractor, tuning["re-docred"])
    return model.save(out)


def rebuild(training: Path, corpora: Mapping[str, Iterable[Document]], out: Path) -> ModelFolder:
    """Make the default model in `out`, going on from where an earlier try stopped. `corpora` has `CORPORA`'s keys."""
    work = out / ".recipe"
    if not work.is_dir() and any(out.glob("*")):
        raise UsageError(f"{out} is not empty. Give a new or empty folder as --out.")
    sets, tuning = labelled_sets(training)

    def taught(name: str, stage: Stage, learn: Sets, label: Sets) -> Sets:
        teachers = (trained(TEACHER, stage, learn, seed, work / f"{name}-{seed}") for seed in range(TEACHERS))
        return _remembered(work / f"{name}.pickle.gz", lambda: filled(list(teachers), label))

    windower = Windower(Tokenizer.from_file(str(find_base(DEFAULT_BASE).path / TOKENIZER)))
    unlabelled = {CORPORA[name]: list(passages(documents, windower)) for name, documents in corpora.items()}
    first = taught("first-round", FIRST_ROUND, sets, sets)
    second, _ = with_verdicts(taught("second-round", SECOND_ROUND, first, sets | unlabelled))
    folder = finish(trained(DEFAULT_BASE, STUDENT, second, 0, work / "student"), tuning, out)
    shutil.rmtree(work)
    return folder


def _remembered(path: Path, make: Callable[[], Sets]) -> Sets:
    if not path.exists():
        log.info("Making %s.", path.name)
        data = gzip.compress(pickle.dumps(make()), 1)
        path.with_suffix(".part").write_bytes(data)
        path.with_suffix(".part").replace(path)
    return pickle.loads(gzip.decompress(path.read_bytes()))


def _one_in(parts: int, text: str) -> bool:
    return zlib.crc32(text.encode()) % parts == 0
