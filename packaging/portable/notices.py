"""The licences that must travel with the portable program. Each wheel's are in its own metadata."""

import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from earmark.recognizer.encoder_spec import EncoderSpec


def of_encoder(spec: EncoderSpec) -> str:
    """Whisper's repository names its licence without holding the text, so that comes from a wheel."""
    apache = next(file for file in metadata.files("safetensors") or [] if file.name == "LICENSE")
    return (
        f"{spec.name}.safetensors is derived from {spec.repository} (revision {spec.revision}), by OpenAI.\n"
        f"It was cut to the encoder's first {spec.layers} layers and rounded to 16 bits.\n"
        f"Its licence follows.\n\n{apache.read_text(encoding='utf-8')}"
    )


def of_python() -> Path:
    places = (Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    return next(filter(Path.exists, places))


def of_system_libraries(libraries: Iterable[str]) -> dict[str, Path]:
    """Each one's copyright file, by package, where the system is Debian or Ubuntu."""
    if not shutil.which("dpkg-query"):
        return {}
    command = ["dpkg-query", "--search", *(f"*/{library}" for library in libraries)]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    files = (Path("/usr/share/doc", line.partition(":")[0], "copyright") for line in lines)
    return {file.parent.name: file for file in files if file.exists()}
