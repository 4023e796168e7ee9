"""A recogniser's output as utterances with lattices. It is never anybody's transcript."""

from pathlib import Path
from typing import Any

from earmark.corpus.records import Recording
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.options import ImportOptions
from earmark.progress import Job

# The readers import numba, which an import of audio or annotations should not wait for.


def import_lattices(intake: Intake, path: Path) -> Job[list[Recording]]:
    from earmark.loop.importing.lattice_storing import store_lattices

    return store_lattices(intake, path)


def lattice_assumptions(path: Path, options: ImportOptions) -> ImportOptions:
    """The options with what would be used for this file filled in; None where it needs or has none."""
    from earmark.loop.importing.lattice_reading import LatticeFile

    return LatticeFile(path, options).assumptions()


def inspect_lattices(
    path: Path, options: ImportOptions, pivot: Any = "best", use_times: bool = True
) -> list[dict[str, Any]]:
    from earmark.lattice.posteriors import best_path
    from earmark.loop.importing.lattice_reading import LatticeFile

    found = []
    for decoding in LatticeFile(path, options).decodings(numbers_will_do=True):
        lattice, network = decoding.lattice, decoding.network(pivot, use_times)
        found.append(
            {
                "id": decoding.id,
                "arcs": decoding.arcs,
                "best_path": lattice.text(best_path(lattice, decoding.scales)),
                "consensus": network.text,
                "network": [
                    [{"word": word, "posterior": posterior} for word, posterior in slot.alternatives]
                    for slot in network.slots
                ],
            }
        )
    return found
