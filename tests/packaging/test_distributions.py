import tarfile
import zipfile

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder


def sources(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return {file.relative_to(folder).as_posix() for file in files if not file.name.startswith(".")}


def test_a_wheel_built_from_the_sdist_holds_every_module_and_resource_and_nothing_else(scripts, tmp_path):
    root = scripts.parent
    with tarfile.open(next(SdistBuilder(str(root)).build(directory=str(tmp_path)))) as sdist:
        sdist.extractall(tmp_path / "sdist", filter="data")
    (unpacked,) = (tmp_path / "sdist").iterdir()
    assert {path.name for path in unpacked.iterdir() if path.is_dir()} == {"desktop_app", "resources"}

    builder = WheelBuilder(str(unpacked))
    with zipfile.ZipFile(next(builder.build(directory=str(tmp_path), versions=["standard"]))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    modules = {f"earmark/{name}" for name in sources(root / "desktop_app/earmark")}
    assert held == modules | {f"earmark/resources/{name}" for name in sources(root / "resources")}
