"""A project's choices. Only those that the user changed are stored, so the rest follow the best defaults."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from typing import Any

from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.errors import EarmarkError
from earmark.recognizer.encoder_catalog import DEFAULT_ENCODER, encoder_spec, register
from earmark.recognizer.recipe import ON_LATTICE, Recipe
from earmark.selection.strategies import DEFAULT_STRATEGY, choice

CHOICES = {
    "unit": ("utterance", "stretch", "recording"),
    "recognizer": ("auto", "own", "lattices"),
    "pivot": ("best", "longest", "random"),
    "smoothing": ("interpolated", "back-off", "add-one"),
    "weighting": ("mean", "last", "least", "threshold", ON_LATTICE),
    "confidence": ("hybrid", "posterior", "ratio"),
}
_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


@dataclass(frozen=True)
class Settings:
    encoder: str = DEFAULT_ENCODER
    strategy: str = DEFAULT_STRATEGY
    unit: str = "utterance"  # what the strategy chooses
    window_days: float = 0.0  # each period of this length gets the same share; 0 for one pool
    forget_days: float = 0.0  # audio this much older than the newest is no longer offered; 0 for never
    batch_size: int = 20
    seed: int = 0
    effort: float = 1.0  # scales the training steps
    self_training: bool = True
    speed_copies: bool = True  # learn scarce transcripts at other speeds too, for two more encoder passes
    smoothing: str = Recipe.smoothing
    weighting: str = Recipe.weighting
    least_confidence: float = Recipe.least_confidence
    decisiveness: float = Recipe.decisiveness
    confidence: str = Recipe.confidence
    features_folder: str = ""  # in place of the project's own, so that simulations can share one
    demo: bool = False
    orthography: Orthography = field(default_factory=Orthography)
    recognizer: str = "auto"  # Earmark's own, or imported lattices; by default what most utterances have
    pivot: str = "best"  # for aligning imported lattices
    use_times: bool = True
    variants: int = 50  # N_Q: pronunciations for each word, the dictionary form among them


def settings_of(project: Project) -> Settings:
    stored = project.settings()
    if description := stored.get("encoder_description"):  # the project may come from another computer
        with suppress(ValueError):  # the encoder is then unknown, and another can be chosen
            register(description)
    stored["orthography"] = Orthography.from_json(stored.get("orthography", {}))
    return Settings(**{f.name: stored[f.name] for f in fields(Settings) if f.name in stored})


def change_settings(project: Project, **changes: Any) -> None:
    Settings(**changes)  # refuses an unknown name
    if "encoder" in changes:
        spec = encoder_spec(changes["encoder"])
        changes["encoder"] = spec.name
        if spec.description:
            changes["encoder_description"] = spec.description
    if "strategy" in changes:
        choice(changes["strategy"])
    for name, known in CHOICES.items():
        check_choice(name, changes.get(name, known[0]), known)
    project.set(**{name: _plain(value) for name, value in changes.items()})


def check_choice(name: str, value: object, known: Collection[str]) -> None:
    if value not in known:
        raise EarmarkError(f"There is no {name} called {value}; choose from {', '.join(known)}.")


def parsed_settings(usual: object, typed: Mapping[str, str]) -> dict[str, Any]:
    """Changes to a dataclass of settings, as typed on the command line."""
    return dict(_parsed(vars(usual), name, text) for name, text in typed.items())


def _parsed(defaults: Mapping[str, object], name: str, text: str) -> tuple[str, object]:
    usual = {name: value for name, value in defaults.items() if isinstance(value, str | int | float)}
    name = name.replace("-", "_")
    check_choice("setting", name, usual)
    kind = type(usual[name])
    try:
        value = _SWITCH[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        value = math.nan
    if not isinstance(value, str) and not 0 <= value < math.inf:
        raise EarmarkError(
            f"{name} takes {'on or off' if kind is bool else 'a number from 0'}, not {text!r}."
        )
    return name, value


def _plain(value: Any) -> Any:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
