"""What every group must do, and what the rest of the source may know of one."""

import ast
import subprocess
import sys

import numpy as np
import pytest

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.models import Owner
from substitution_guard.engine.policy import replay
from substitution_guard.evaluation.training.catalogue import RECIPES
from substitution_guard.events import Activity, Ambient, Hands
from substitution_guard.groups.catalogue import GROUPS
from substitution_guard.groups.group import MODELS
from substitution_guard.storage.model_check import check_models
from substitution_guard.storage.packing import pack, unpack
from substitution_guard.storage.paths import PACKAGE
from substitution_guard.storage.store import Contents

from ..support import SECRET, enrolled, profile_from

every_group = pytest.mark.parametrize("name", GROUPS)


def examples(name, device=""):
    return [model.example(device) for model in Owner(SECRET, {}).groups[name].models]


@pytest.mark.slow
def test_every_folder_is_listed_and_the_list_loads_no_numpy():
    folders = {path.parent.name for path in PACKAGE.glob("groups/*/__init__.py")}
    assert folders == set(GROUPS) == set(MODELS)
    code = "import sys, substitution_guard.groups.catalogue; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_no_model_loads_scipy():
    code = "import sys, substitution_guard.groups.group; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@every_group
def test_its_spec_describes_its_models(name):
    spec, group = GROUPS[name], Owner(SECRET, {}).groups[name]
    assert [kind for model in group.models for kind in model.kinds] == list(spec.kinds)
    assert all(issubclass(kind, Hands | Activity | Ambient) for kind in spec.kinds)
    assert spec.has_members == (group.configurable is not None)
    assert {r.kind for r in RECIPES.get(name, ())} <= {m.kinds[0] for m in group.models}


@every_group
def test_untaught_it_has_no_opinion(name):
    owner, profile = Owner(SECRET, {}), profile_from("")
    assert owner.groups[name].progress == 0
    for trace in examples(name):
        assert any(owner.sample(trace).samples[name])
        assert owner.score(owner.sample(trace), profile).score is None
        engine = Engine(owner, profile, learns=False)
        assert not any(action for _, action in replay(engine, trace))
        assert engine.voices[name].opinion is None


@pytest.mark.parametrize("name", ["typing", "pointer"])
@pytest.mark.parametrize(
    ("stored", "opened"),
    [
        ({"Zoë®".encode().decode("latin-1")}, {"Zoë®"}),
        ({"Zoë", "鍵盤"}, {"Zoë", "鍵盤"}),
        ({"ZoÃ«", "Zoë"}, {"ZoÃ«", "Zoë"}),
    ],
)
def test_a_model_under_a_name_that_x11_garbled_goes_to_its_device(name, stored, opened):
    owner = enrolled(*(examples(name, device)[0] for device in stored))
    restored = Owner(SECRET, {name: unpack(pack(owner.groups[name].dump()))})
    assert restored.groups[name].devices() - {""} == opened
    assert restored.groups[name].progress == owner.groups[name].progress


@every_group
def test_what_it_learns_is_stored_whole_and_judging_changes_none_of_it(name):
    owner, profile = enrolled(*examples(name, "mine")), profile_from("")
    packed = pack(owner.groups[name].dump())
    check_models(Contents(SECRET, 0, {name: packed}))
    restored = Owner(SECRET, {name: unpack(packed)})
    assert 0 < restored.groups[name].progress == owner.groups[name].progress < 1
    for trace in examples(name, "mine"):
        said, again = (one.score(one.sample(trace), profile) for one in (owner, restored))
        assert said.groups[name].is_in_range
        assert again.score == pytest.approx(said.score)
    for key, array in owner.groups[name].dump().items():
        np.testing.assert_array_equal(array, unpack(packed)[key])


@every_group
def test_it_forgets_a_device(name):
    owner = enrolled(*examples(name, "mine"))
    owner.forget_device("mine")
    assert b"m\0\0\0i\0\0\0n\0\0\0e" not in pack(owner.groups[name].dump())


@every_group
def test_a_profile_can_switch_it_off(name):
    assert name in profile_from("").weights()
    assert name not in profile_from(f"groups: {{{name}: {{enabled: false}}}}").weights()


def mentions(path):
    """Yield the strings in a file, and the folders under groups/ that it imports from."""
    package = path.relative_to(PACKAGE).parent.parts
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Constant):
            yield node.value
        elif isinstance(node, ast.ImportFrom) and node.level:
            base = (*package[: len(package) - node.level + 1], *(node.module or "").split("."))
            paths = ([*filter(None, base), alias.name] for alias in node.names)
            yield from (parts[1] for parts in paths if parts[0] == "groups")


def test_only_its_own_folder_and_the_lists_name_a_group():
    found = {
        (str(path.relative_to(PACKAGE)), name)
        for path in PACKAGE.rglob("*.py")
        for name in GROUPS.keys() & set(mentions(path))
        if name not in (path.parent.name, path.stem)
        and path.name not in ("catalogue.py", "group.py")
    }
    assert found == {
        # Some protocols bear the same names as groups, and the demo's people type and point.
        *(("evaluation/protocols.py", name) for name in ("typing", "pointer", "mobility")),
        *(("evaluation/protocols.py", name) for name in ("touch", "gait")),
        ("evaluation/training/taps.py", "typing"),
        *(("evaluation/demo.py", name) for name in ("typing", "pointer")),
        ("evaluation/shell.py", "typing"),
        # A person is known, and a way of typing is told from another, by typing.
        *((path, "typing") for path in ("engine/acceptance.py", "engine/recogniser.py")),
        *((f"cli/commands/{name}.py", "typing") for name in ("people", "teach")),
        # Each group is calibrated on data of its own.
        *(("evaluation/calibrate.py", name) for name in GROUPS.keys() - {"apps"}),
        # An upgraded phone's pointer model hands over to touch.
        *(("platforms/android/collectors/touchscreen.py", name) for name in ("pointer", "touch")),
        # The same words in another sense: a kind of event, a rule's key, and a kind of device.
        ("storage/traces/records.py", "touch"),
        *((path, "apps") for path in ("engine/conditions/app.py", "cli/commands/protect.py")),
        *((path, "apps") for path in ("engine/visit_wording.py", "engine/visits.py")),
        ("platforms/linux/input/evdev_input.py", "pointer"),
    }
