"""Files from a folder or from the Hugging Face hub."""

import re
from collections.abc import Sequence
from pathlib import Path

from factmill.conf.errors import UnreachableError, UsageError

_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*(/\w[\w.-]*)?)(@(?P<revision>\w[\w./-]*))?")


def fetch(name: str, files: Sequence[str], revision: str | None = None, *, newest: bool = False) -> Path:
    """Return a local folder that holds `files`, for a folder, a hub name or NAME@REVISION.

    The hub is asked for what its cache lacks. With `newest` it is also asked, if it answers, where a branch is now.
    """
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if not (parts := _HUB_NAME.fullmatch(name)):
            raise UsageError(f"There is no model folder {name}. Give a folder or a Hugging Face hub name.")
        folder = _download(parts["repository"], files, revision or parts["revision"], newest)
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise UsageError(f"The model {name} has no {missing[0]}. Check that it is the right kind of model.")
    return folder


def _download(name: str, files: Sequence[str], revision: str | None, newest: bool) -> Path:
    from huggingface_hub import constants, errors, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import logging

    constants.HF_HUB_DISABLE_TELEMETRY = True  # The caller's program may have imported it before factmill.
    logging.set_verbosity_error()
    try:
        for file in files:
            cached = None if newest else try_to_load_from_cache(name, file, revision=revision)
            path = Path(cached if isinstance(cached, str) else hf_hub_download(name, file, revision=revision))
            # A branch may move between two downloads; the folder is named after the commit.
            revision, newest = path.parent.name, False
    except errors.RevisionNotFoundError as error:
        raise UsageError(f"The model {name} has no revision {revision}. Give a branch, a tag or a commit.") from error
    except (errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError, errors.HFValidationError) as error:
        raise UsageError(f"{name} is neither a folder nor a model with {file} on the hub. Check the name.") from error
    except Exception as error:
        raise UnreachableError(
            f"Cannot download the model {name} from the Hugging Face hub ({type(error).__name__}). "
            "Check the name and the network, or give a folder."
        ) from error
    return path.parent
