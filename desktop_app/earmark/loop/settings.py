"""A project's choices. Only those that the user changed are stored, so the rest follow the best defaults."""

from dataclasses import asdict, dataclass, field, fields, is_dataclass
from typing import Any

from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.errors import EarmarkError
from earmark.recognizer.encoder_catalog import DEFAULT_ENCODER, encoder_spec
from earmark.selection.strategies import DEFAULT_STRATEGY, choice

CHOICES = {"recognizer": ("auto", "own", "lattices"), "pivot": ("best", "longest", "random")}


@dataclass(frozen=True)
class Settings:
    encoder: str = DEFAULT_ENCODER
    strategy: str = DEFAULT_STRATEGY
    batch_size: int = 20
    seed: int = 0
    effort: float = 1.0  # scales the training steps
    self_training: bool = True
    demo: bool = False
    orthography: Orthography = field(default_factory=Orthography)
    recognizer: str = "auto"  # Earmark's own, or imported lattices; by default what most utterances have
    pivot: str = "best"  # for aligning imported lattices
    use_times: bool = True


def settings_of(project: Project) -> Settings:
    stored = project.settings()
    stored["orthography"] = Orthography.from_json(stored.get("orthography", {}))
    return Settings(**{f.name: stored[f.name] for f in fields(Settings) if f.name in stored})


def change_settings(project: Project, **changes: Any) -> None:
    Settings(**changes)  # refuses an unknown name
    if "encoder" in changes:
        changes["encoder"] = encoder_spec(changes["encoder"]).name
    if "strategy" in changes:
        choice(changes["strategy"])
    for name, known in CHOICES.items():
        if changes.get(name, known[0]) not in known:
            raise EarmarkError(f"There is no {name} called {changes[name]}; choose from {', '.join(known)}.")
    project.set(**{name: _plain(value) for name, value in changes.items()})


def _plain(value: Any) -> Any:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
