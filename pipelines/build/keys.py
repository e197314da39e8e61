"""What decides each stored result, so that a run redoes a step exactly when its key has changed."""

from ..store.manifest import Remembered

#: What stands for the model in the evidence that `load` stores.
LOADED = "loaded"


def model_key(remembered: Remembered) -> str:
    """Return what the model's evidence is stored under: all that decides it, apart from the text."""
    key = f"{remembered.model}@{remembered.floor}"
    return key if remembered.extractor_rules == 1 else f"{key}#{remembered.extractor_rules}"


def names_key(remembered: Remembered) -> tuple:
    """Return all that decides the entities and the support, apart from the documents."""
    return model_key(remembered), remembered.name_rules, remembered.schema, remembered.seed, remembered.overrides
