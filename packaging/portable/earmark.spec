"""PyInstaller's recipe: one folder that holds the window and the commands. freeze.py runs it."""

import sys
import tomllib
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

import notices
from freeze import HERE, ROOT, WORK
from packaging.requirements import Requirement
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

from earmark import __version__
from earmark.audio.speech import MODEL_FILE as SPEECH_DETECTOR

# The encoders' families, and what transformers needs to build them.
MODELS = "auto data2vec encoder_decoder hubert seamless_m4t wav2vec2 wav2vec2_bert wavlm"
# These import their own parts by name, where PyInstaller cannot see it.
WHOLE_PACKAGES = "huggingface_hub onnx_ir onnxscript rapidfuzz transformers"
UNUSED_MODULES = """
    _pytest curses hatchling hf_xet mypy pip pydantic pytest readline setuptools tkinter
    huggingface_hub.cli onnx.backend onnxruntime.quantization onnxruntime.tools onnxruntime.transformers
    PySide6.QtNetwork torch.testing._internal.common_methods_invocations
    torch.testing._internal.opinfo transformers.cli transformers.testing_utils
"""
UNUSED_FILES = """
    torch/test/* torch/include/* torch/share/* torch/bin/* torch/lib/*test.* torch/lib/libaoti_custom_ops.*
    torch/lib/libbackend_with_compiler.* onnxruntime/capi/libonnxruntime.so* sklearn/datasets/*
    *.dist-info/RECORD *.dist-info/sboms/* *.pyi *.pyx *.pxd *.pyx.tp *.pxd.tp
    PySide6/*opengl32sw.dll PySide6/*Qt6Egl* PySide6/*Qt6Network* PySide6/*/egldeviceintegrations/*
    PySide6/*/generic/* PySide6/*/xcbglintegrations/* PySide6/*qgtk3* PySide6/*qpdf* PySide6/*qvnc*
    PySide6/*egl* PySide6/*qlinuxfb* PySide6/*qvkkhrdisplay* PySide6/*virtualkeyboard*
"""
NEEDED_FILES = {"torch/bin/torch_shm_manager"}
# What a Linux desktop may lack, or hold in another version. Its own sound, font and C++ libraries must stay
# its own: they load its plug-ins and read its settings.
LINUX_LIBRARIES = """
    libportaudio.* libjack.* libdb-* libxcb-* libxkbcommon*
    libpython* libbz2.* libcrypto.* libffi.* liblzma.* libmpdec.* libsqlite3.* libssl.*
"""


def folder_of(package):
    return Path(find_spec(package).origin).parent


def modules_of(package):
    """Found without importing them, which takes minutes for transformers."""
    folder = folder_of(package)
    names = (".".join(file.relative_to(folder.parent).with_suffix("").parts) for file in folder.rglob("*.py"))
    return [name.removesuffix(".__init__") for name in names]


def matches(name, patterns):
    return any(fnmatch(name, pattern) for pattern in patterns.split())


def is_wanted(entry):
    name = Path(entry[0]).as_posix()
    if entry[2] == "SYMLINK":
        # A stick's file system holds no links, and the wheels' libraries find each other without them.
        return sys.platform == "darwin" and is_wanted((Path(name).parent / entry[1], "", "BINARY"))
    return name in NEEDED_FILES or not matches(name, UNUSED_FILES)


excluded = UNUSED_MODULES.split() + [
    f"transformers.models.{folder.name}"
    for folder in (folder_of("transformers") / "models").iterdir()
    if folder.is_dir() and folder.name not in MODELS.split()
]
prefixes = tuple(f"{name}." for name in excluded)
hidden = [m for one in WHOLE_PACKAGES.split() for m in modules_of(one) if not f"{m}.".startswith(prefixes)]
declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]

analysis = Analysis(
    [str(HERE / "launcher.py")],
    pathex=[str(ROOT / "desktop_app")],
    hiddenimports=[*hidden, "kernel_cache", "silero_vad"],
    excludes=excluded,
    datas=[
        (str(ROOT / "resources"), "earmark/resources"),
        (str(WORK / "carried"), "."),
        *collect_data_files("silero_vad", includes=[f"data/{SPEECH_DETECTOR}"]),
        *collect_data_files("kernels"),  # read when transformers is imported
        # Libraries check each other's versions, and the metadata holds their licences too.
        *sorted({one for line in declared for one in copy_metadata(Requirement(line).name, recursive=True)}),
    ],
    module_collection_mode={"onnxscript": "pyz+py"},  # it translates its own source
)
if sys.platform == "linux":
    # A wheel's libraries stay in its folder, so those at the top come from the building computer.
    found = {name for name, _, kind in analysis.binaries if kind == "BINARY" and "/" not in name}
    carried = {name for name in found if matches(name, LINUX_LIBRARIES)}
    analysis.binaries = [entry for entry in analysis.binaries if entry[0] not in found - carried]
    for package, file in notices.of_system_libraries(carried).items():
        analysis.datas.append((f"licences/{package}.txt", str(file), "DATA"))

archive = PYZ(analysis.pure)
# Without this, a path in another script could not be read where Linux has no locale set.
options = [("X utf8", None, "OPTION")] if sys.platform == "linux" else []
icon = {"win32": str(WORK / "earmark.ico"), "darwin": str(WORK / "earmark.icns")}.get(sys.platform)
# The names must differ in more than case. The last one decides whether macOS shows the program in the Dock.
executables = [
    EXE(archive, analysis.scripts, options, name=name, console=console, icon=icon, exclude_binaries=True)
    for name, console in (("earmark-cli", True), ("Earmark", False))
]
folder = COLLECT(*executables, list(filter(is_wanted, analysis.binaries + analysis.datas)), name="Earmark")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Earmark.app",
        icon=icon,
        version=__version__,
        info_plist={"CFBundleExecutable": "Earmark", "LSMinimumSystemVersion": "14.0"},
    )
