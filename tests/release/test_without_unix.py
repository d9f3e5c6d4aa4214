"""The embedded mode with what Windows lacks taken away. It is no substitute for a run on Windows."""

import mimetypes
import os
import subprocess
from pathlib import Path

ITEMS = """language,question,word,text,accepted
ru,1,жмык,Это жмык. Теперь здесь два __.,жмыка
vi,1,bửng,Đây là một con bửng. Có hai con __.,bửng
"""


def test_a_study_its_report_and_its_files(laptop):
    paths = [str(Path(__file__).with_name("not_unix")), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    laptop.env |= {"PYTHONPATH": os.pathsep.join(filter(None, paths)), "PYTHONWARNDEFAULTENCODING": "1"}
    # Files default to ASCII, and pipes to the Western code page.
    laptop.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    del laptop.env["WUGLAB_TOKEN"]
    lacks = subprocess.run([laptop.python, "-c", "import fcntl"], env=laptop.env, capture_output=True)
    assert b"ModuleNotFoundError" in lacks.stderr
    laptop.provider.reply = lambda prompt, body, request: "жмыка" if "жмык" in prompt else "bửng"
    laptop.write("items.csv", ITEMS)
    laptop.write("s.toml", 'name = "s"\nitems = "items.csv"\nmodels = ["lab/one"]\n')
    laptop.write("answers.csv", "an older export")

    assert "2 trials done" in laptop.command("run", "s.toml").stdout
    assert "жмык" in laptop.command("run", "s.toml", "--dry-run").stdout
    assert "Russian" in laptop.command("report", "s").stdout
    laptop.command("export", "s", "--output", "answers.csv")

    assert "жмыка" in (laptop.folder / "answers.csv").read_text(encoding="utf-8")


def test_scripts_are_served_as_scripts_whatever_the_registry_says(laptop):
    mimetypes.add_type("text/plain", ".js")
    served = laptop.serve("rating").http.get("/static/wuglab.js")
    assert served.headers["content-type"].startswith("text/javascript")
