import re
import runpy
from pathlib import Path

import emodm

PAGE = Path(__file__).parents[1] / "docs" / "adapters.md"


def test_the_examples_run_and_pymoos_loop_gives_what_minimize_does(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "examples.py").write_text("\n".join(blocks), encoding="utf-8")
    names = runpy.run_path(str(tmp_path / "examples.py"))
    own = emodm.minimize(names["problem"], evaluations=40, batch=20, seed=0)
    assert names["result"].F.tolist() == own.F.tolist()
    assert [trial.state.name for trial in names["study"].trials] == ["COMPLETE"] * 12
