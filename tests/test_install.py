import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_built_wheel_runs_the_main_job_outside_the_checkout(tmp_path, letter):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", tmp_path / "site", ROOT], check=True)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output(
            [sys.executable, *arguments], input=letter, text=True, cwd=tmp_path, env=environment
        )

    assert python("-c", "import kgreason; print(kgreason.__file__)").startswith(str(tmp_path))
    output = python("-m", "kgreason", "analyze", "-", "--generator=fast", "--format=jsonl")
    assert any(i["paths"] and i["implicit_premises"] for i in json.loads(output)["inferences"])
