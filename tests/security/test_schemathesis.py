"""Generated requests get no server error from any service."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.installation import ADMIN_TOKEN

# With only made-up names, every request would end at "no such study".
SETTINGS = """
[parameters]
"path.name" = "pilot"
"path.kind" = "study"

# A simulation's size is kept small. Its assumptions are still generated.
[[operations]]
include-path-regex = "/power$"
parameters = { runs = 100, languages = 4, blanks = 5, models = 2 }
"""


@pytest.mark.parametrize("service", ["prompt", "rating", "stats"])
def test_no_request_gives_a_server_error(cluster, service):
    cluster.serve("prompt", "worker").run_study(languages=["en", "de"])
    cluster.write("schemathesis.toml", SETTINGS)
    command = [
        *(
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{cluster.serve(service).url}/openapi.json",
        ),
        *("--header", f"Authorization: Bearer {ADMIN_TOKEN}", "--checks", "not_a_server_error"),
        *("--request-timeout", "200"),
        *("--phases", "fuzzing", "--max-examples", "12", "--seed", "1", "--suppress-health-check", "all"),
    ]

    done = subprocess.run(command, cwd=cluster.folder, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
