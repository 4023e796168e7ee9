"""Adding an encoder, and installing its weights from the hub or from a folder.

Earmark runs only a model's first layers, so it reads just those byte ranges of the safetensors file.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from earmark.atomic import atomic_path
from earmark.errors import EarmarkError
from earmark.progress import Job, Progress
from earmark.recognizer.encoder_catalog import encoder_spec, find_encoder, install_path, register
from earmark.recognizer.encoder_description import (
    FAMILIES,
    HUB_NAME,
    LONGEST_DESCRIPTION,
    REVISION,
    cut_config,
    described,
    is_needed,
)
from earmark.recognizer.encoder_spec import EncoderSpec
from earmark.recognizer.weight_ranges import (
    Place,
    ReadRange,
    WrongFileError,
    look_up,
    places_in,
    read_file,
    read_url,
)

_HUB_FILE = "model.safetensors"
_NO_WEIGHTS = f"has no {_HUB_FILE}, the one form that Earmark reads: a pytorch_model.bin can hide a program"


def is_hub_name(name_or_folder: str) -> bool:
    """Whether `add_encoder` would go to the network for it."""
    name = name_or_folder.strip()
    return bool(HUB_NAME.fullmatch(name)) and not find_encoder(name) and not Path(name).exists()


def add_encoder(name_or_folder: str) -> Job[EncoderSpec]:
    """Make a wav2vec2-family model known. A known name is simply looked up.

    From the hub only the description is read, and `download` does the rest. A folder's weights are copied
    at once, so that nothing need remember where it was.
    """
    name = name_or_folder.strip()
    path = Path(name).expanduser()
    # A folder's path can have the same letters as a known name.
    if name and path.exists() and not (name == path.name and find_encoder(name)):
        return (yield from _add_folder(path if path.is_dir() else path.parent))
    if not is_hub_name(name):
        return encoder_spec(name)
    yield Progress(f"Looking up {name}")
    try:
        return _add_from_hub(name)
    except WrongFileError as error:
        raise EarmarkError(f"The download of {name} {error}.") from error


def download(spec: EncoderSpec) -> Job[None]:
    """Fetch the encoder from the hub. No token and nothing about the user or the computer is sent."""
    if spec.built_in:
        return
    if not spec.repository:
        raise EarmarkError(f"{spec.title} came from a folder and cannot be downloaded: take it from one.")
    read = partial(read_url, _url(spec.repository, spec.revision, _HUB_FILE))
    try:
        yield from _install(spec, read, f"Downloading {spec.title}")
    except WrongFileError as error:
        raise EarmarkError(f"The download of {spec.title} from {spec.repository} {error}.") from error


def install_from(spec: EncoderSpec, path: Path) -> Job[None]:
    """Take the encoder from the hub's file or from Earmark's own, or from a folder that holds either."""
    if spec.built_in:
        return
    fault = EarmarkError(f"{path} holds neither {install_path(spec).name} nor the hub's {_HUB_FILE}.")
    for file in _candidates(path):
        try:
            yield from _install(spec, partial(read_file, file), f"Copying {spec.title}")
        except WrongFileError as error:
            fault = EarmarkError(f"{file} {error}.")
        else:
            return
    raise fault


def _candidates(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Deep enough for a hub cache, and not so deep that picking a whole drive searches all of it.
    return [file for depth in range(4) for file in sorted(path.glob("*/" * depth + "[!.]*.safetensors"))]


def _url(repository: str, revision: str, file: str) -> str:
    from huggingface_hub import hf_hub_url  # slow to import, and rarely needed

    try:
        return hf_hub_url(repository, file, revision=revision)
    except ValueError as error:
        raise EarmarkError(f"{repository} is not the name of a model on the Hugging Face hub.") from error


def _add_folder(folder: Path) -> Job[EncoderSpec]:
    def small_file(name: str) -> bytes | None:
        return (
            b"".join(read_file(folder / name, 0, LONGEST_DESCRIPTION)) if (folder / name).exists() else None
        )

    read = partial(read_file, folder / _HUB_FILE)
    try:
        parts, places = _outline(str(folder), small_file, read)
        tensors = yield from _tensors(places, read, "Copying the encoder")
    except WrongFileError as error:
        raise EarmarkError(f"The model in {folder} {error}.") from error
    spec = described(json.dumps(parts | {"checksum": _checksum(tensors)}))
    with atomic_path(install_path(spec)) as partial_file:
        partial_file.write_bytes(save(tensors))
    return register(spec.description)


def _add_from_hub(name: str) -> EncoderSpec:
    found = look_up(_url(name, "main", "config.json"))
    if not found:
        raise EarmarkError(f"There is no folder {name}, and no public model of that name on the hub.")
    if not REVISION.fullmatch(revision := found[0]):
        raise WrongFileError("failed because the server that answered is not the hub")

    def small_file(file: str) -> bytes | None:
        url = _url(name, revision, file)
        if not (known := look_up(url)):
            return None
        return b"" if file == _HUB_FILE else b"".join(read_url(url, 0, min(known[1], LONGEST_DESCRIPTION)))

    read = partial(read_url, _url(name, revision, _HUB_FILE))
    parts, places = _outline(name, small_file, read)
    starts = {}
    for tensor in _sample(places, parts["config"]["num_hidden_layers"]):
        row = replace(places[tensor], shape=places[tensor].shape[-1:])
        starts[tensor] = row.tensor(b"".join(read(row.first, row.count)))
    size = sum(place.count for place in places.values())
    parts |= {"repository": name, "revision": revision, "download_bytes": size, "checksum": _checksum(starts)}
    return register(json.dumps(parts))


def _outline(
    source: str, small_file: Callable[[str], bytes | None], read: ReadRange
) -> tuple[dict[str, Any], dict[str, Place]]:
    """A description that lacks only its checksum and origin, and the tensors that it needs."""
    if (text := small_file("config.json")) is None:
        raise EarmarkError(f"{source} has no config.json: choose the folder of a wav2vec2-family model.")
    try:
        config = json.loads(text)
        if config["model_type"] not in FAMILIES:
            raise EarmarkError(f"{source} is not a {', '.join(FAMILIES.values())}, XLS-R or MMS model.")
        if small_file(_HUB_FILE) is None:
            raise EarmarkError(f"{source} {_NO_WEIGHTS}.")
        sound = json.loads(small_file("preprocessor_config.json") or "{}")
        if sound.get("sampling_rate", 16000) != 16000:
            raise EarmarkError(f"{source} is not made for sound at 16 kHz, as Earmark needs.")
        cut = cut_config(config | {"do_normalize": sound.get("do_normalize", True)})
        layers = cut["num_hidden_layers"]
        places = {name: place for name, place in places_in(read).items() if is_needed(name, layers)}
        if not _sample(places, layers):
            raise EarmarkError(f"{source} has a {_HUB_FILE} that is damaged, or belongs to another model.")
        shapes = {name: place.shape for name, place in places.items()}
        parts = {"family": config["model_type"], "config": cut, "shapes": shapes}
        described(json.dumps(parts | {"checksum": _checksum({})}))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise EarmarkError(
            f"{source} has a damaged config.json, or is a model that Earmark cannot run: it needs"
            " frames of 20 ms, and a size no greater than XLS-R 2B."
        ) from error
    return parts, places


def _sample(names: Mapping[str, object], layers: int) -> list[str]:
    """The top layer's matrices. Any retraining that alters the features reaches them."""
    top = f"encoder.layers.{layers - 1}."
    return [name for name in names if name.startswith(top) and name.endswith(("proj.weight", "dense.weight"))]


def _install(spec: EncoderSpec, read: ReadRange, stage: str) -> Job[None]:
    yield Progress(stage)
    places, shapes = places_in(read), spec.tensor_shapes()
    if any(name not in places or places[name].shape != shape for name, shape in shapes.items()):
        raise WrongFileError(f"does not hold the weights of {spec.title}")
    with atomic_path(install_path(spec)) as partial_file:
        partial_file.touch()  # a folder that cannot be written is found before the wait
        checked = tensors = yield from _tensors({name: places[name] for name in shapes}, read, stage)
        if spec.description and spec.repository:  # described before any more than this was downloaded
            checked = {name: tensors[name][:1] for name in _sample(tensors, spec.layers)}
        if _checksum(checked) != spec.checksum:
            raise WrongFileError(f"is damaged, or is a retrained version of {spec.title}")
        partial_file.write_bytes(save(tensors))


def _tensors(places: Mapping[str, Place], read: ReadRange, stage: str) -> Job[dict[str, np.ndarray]]:
    total, done = sum(place.count for place in places.values()), 0
    tensors = {}
    for name, place in sorted(places.items()):
        data = bytearray()
        with closing(read(place.first, place.count)) as chunks:
            for chunk in chunks:
                data += chunk
                yield Progress(stage, done + len(data), total)
        tensors[name] = place.tensor(data)
        done += place.count
    return tensors


def _checksum(tensors: Mapping[str, np.ndarray]) -> str:
    checksum = hashlib.sha256()
    for name in sorted(tensors):
        checksum.update(tensors[name].data)
    return checksum.hexdigest()
