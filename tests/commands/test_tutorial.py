import os
import re
import subprocess
import sysconfig
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorial_s_commands_run(results, rows):
    script = "\n".join(re.findall(r"(?ms)^```sh\n(.*?)^```", TUTORIAL.read_text(encoding="utf-8")))
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        ["bash", "-e", "-c", script],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "roleSubject" in results()["models"]["mine"]["weights"]
    assert [*results("ablation")["varied"].values()] == [["roleSubject"], ["parts"], ["modifier"]]
    assert len(rows("sweep/sweep.tsv")) == 6
