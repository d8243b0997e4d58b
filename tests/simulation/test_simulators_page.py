import re
from pathlib import Path

from emodm.simulation.job import PLACEHOLDERS
from emodm.simulation.spec import ReadingSpec, SimulatorSpec

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/simulators.md").read_text(encoding="utf-8")


def test_every_key_and_placeholder_is_listed():
    keys = [*SimulatorSpec.model_fields, *ReadingSpec.model_fields]
    names = [*keys, *(f"{{{name}}}" for name in PLACEHOLDERS)]
    assert [name for name in names if f"`{name}`" not in PAGE] == []


def test_the_amplifier_is_shown_as_it_is():
    shown = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[0]
    assert shown in (ROOT / "examples/amplifier/amp.yaml").read_text()
