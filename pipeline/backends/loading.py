"""Loading any model: quietly, without running its code, and with an error that helps."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from huggingface_hub.errors import (
    GatedRepoError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)
from transformers.utils import logging as transformers_logging

from pipeline.backends.devices import is_out_of_memory
from pipeline.backends.hub import cached_first
from pipeline.backends.memory import reuse_freed_memory
from pipeline.errors import ModelError, NehrError

_FETCH = (
    "not on this machine and could not be downloaded from Hugging Face. Check the name and the "
    "connection, or run `nehr fetch` with the same --preset, --generator and --ner on a machine "
    "that is online and shares this HF_HOME."
)


@contextmanager
def quiet() -> Iterator[None]:
    """Keep libraries' advice to programmers from users, and their prints off standard output."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    try:
        with redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        transformers_logging.set_verbosity(verbosity)


@contextmanager
def loading(role: str, name: str) -> Iterator[None]:
    """Run a block quietly, and turn any failure in it into a ModelError that names the model.

    with loading("tagger", name):
        model = load_weights(AutoModelForTokenClassification, name).to(device)
    """
    try:
        with quiet():
            yield
    except NehrError:
        raise
    except Exception as error:
        raise ModelError(f'Can\'t load the {role} "{name}": {_explain(name, error)}') from error


def load_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained`, for a config or a tokenizer. Call it inside `loading`."""
    return load_files(
        name, lambda: loader.from_pretrained(name, trust_remote_code=False, **options)
    )


def load_files(name: str, load: Callable[[], Any]) -> Any:
    """Run `load` on the files of a model, downloading only if some are missing."""

    def is_beyond_download(error: Exception) -> bool:
        if Path(name).exists():
            return not _is_from(error, LocalEntryNotFoundError)  # flair's may name a base model.
        return is_out_of_memory(error) or _is_from(error, HFValidationError)

    return cached_first(load, unless=is_beyond_download)


def load_weights(loader: Any, name: str, **options: Any) -> Any:
    """A model, ready for inference. Call it inside `loading`.

    transformers fills the weights that a checkpoint lacks with random numbers, so that a model
    made for another task would load and give nonsense. That is refused.
    """
    reuse_freed_memory()
    model, report = load_pretrained(loader, name, output_loading_info=True, **options)
    # Fixed tables, such as Pegasus's positions, are computed and need no saving.
    learned = {key for key, weight in model.named_parameters() if weight.requires_grad}
    if missing := sorted(learned.intersection(report["missing_keys"])):
        raise ValueError(f"it has no weights for {missing[0]}, so it was made for another task")
    return model.eval().requires_grad_(False)


def revision_of(model: Any) -> str | None:
    """The hub commit that a transformers model came from, or None for a folder."""
    return getattr(model.config, "_commit_hash", None)


def _explain(name: str, error: BaseException) -> str:
    summary = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(". ")
    if any(map(is_out_of_memory, _causes(error))):
        return "it doesn't fit in memory. Free some, or choose another device or a smaller model."
    if "trust_remote_code" in str(error):
        return "it needs to run code of its own, which is never allowed. Choose another model."
    if Path(name).exists():
        if _is_from(error, LocalEntryNotFoundError):
            return f"the base model that it names is {_FETCH}"
        return f"{summary}. Give a folder that holds a whole saved model of this kind."
    if _is_from(error, HFValidationError):
        return "there is no such folder. Give a model's folder, or its Hugging Face name."
    if _is_from(error, GatedRepoError):
        return "access to it is restricted. Accept its terms on Hugging Face and set HF_TOKEN."
    if _is_from(error, RepositoryNotFoundError):
        return (
            "there is no such folder, and no such model on Hugging Face. "
            "Check the name, or set HF_TOKEN if the model is private."
        )
    if _is_from(error, OSError):
        return f"all or part of it is {_FETCH}"
    return f"{summary}. Choose another model or, if its download was cut short, run `nehr fetch`."


def _is_from(error: BaseException, kind: type[Exception]) -> bool:
    return any(isinstance(cause, kind) for cause in _causes(error))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
