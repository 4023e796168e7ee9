from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def test_everything_that_pyproject_needs_is_pinned(load, scripts):
    pin = load("pin")
    lines = (scripts / "requirements.txt").read_text().splitlines()[1:]
    pinned = dict(line.split("==") for line in lines)
    for requirement in pin.declared():
        pinned_version = pinned.get(canonicalize_name(requirement.name))
        assert pinned_version, f"{requirement}: run pin.py"
        assert pinned_version in requirement.specifier, f"{requirement}: run pin.py"
    assert not [name for name in pinned if name.startswith(("nvidia", "cuda", "triton", "torchaudio"))]


def test_pins_follow_dependencies_but_not_unasked_extras_or_local_labels(load):
    pins = load("pin").pins([Requirement("Torch"), Requirement("absent; sys_platform == 'emscripten'")])
    assert pins["torch"] == version("torch").split("+")[0]
    assert pins["mpmath"] == version("mpmath")
    assert "pytest" not in pins


@pytest.mark.parametrize(("line", "cause"), [("absent", "not installed"), ("numpy<2", "is installed")])
def test_an_environment_that_does_not_match_is_refused(load, line, cause):
    with pytest.raises(SystemExit, match=cause):
        load("pin").pins([Requirement(line)])
