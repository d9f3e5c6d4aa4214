"""What a new user meets first."""

import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.needs import free_port
from wuglab.errors import InvalidInput
from wuglab.tokens import load_tokens


def test_init_writes_a_study_that_runs(laptop):
    laptop.command("init", "mine")
    study = laptop.folder / "mine" / "study.toml"
    edited = re.sub(r"(?m)^models = .*", 'models = ["lab/one"]', study.read_text())
    study.write_text(edited.replace('prompt = "choice"', 'prompt = "short"'))

    done = laptop.command("run", study)

    assert "6 trials done" in done.stdout
    assert "Warning" not in done.stderr
    assert "exists" in laptop.command("init", "mine", ok=False).stderr
    assert "lab/one" in study.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "absent.toml"), "absent.toml: No such file"),
        (("report", "absent"), 'no study "absent"'),
        (("report", "s", "--url", "127.0.0.1:1"), "http://"),
    ],
)
def test_an_error_is_one_message(laptop, arguments, message):
    assert message in laptop.command(*arguments, ok=False).stderr


def test_a_taken_port_is_named(laptop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = laptop.command("serve", "rating", "--port", port, ok=False).stderr
    assert f"127.0.0.1:{port}" in refusal and "Choose another --port" in refusal


def test_a_study_does_not_wait_for_a_broker_that_is_down(laptop):
    laptop.env["WUGLAB_AMQP_URL"] = f"amqp://me:hunter2@127.0.0.1:{free_port()}/"
    laptop.write("s.toml", 'name = "s"\nitems = "builtin"\nlanguages = ["en"]\nmodels = ["lab/one"]\n')
    refusal = laptop.command("run", "s.toml", ok=False).stderr
    assert "Check that it runs" in refusal and "hunter2" not in refusal


def test_a_download_goes_through_a_link_and_names_a_file_that_it_cannot_write(laptop):
    client = laptop.serve("prompt").client
    (link := laptop.folder / "link.csv").symlink_to(laptop.write("items.csv", "old"))

    client.download("/v1/item-sets/builtin", link)

    assert link.is_symlink() and "language" in (laptop.folder / "items.csv").read_text()
    with pytest.raises(InvalidInput, match=r"absent/items\.csv cannot be written"):
        client.download("/v1/item-sets/builtin", laptop.folder / "absent" / "items.csv")


def test_processes_that_start_together_agree_on_a_token(laptop):
    del laptop.env["WUGLAB_TOKEN"]
    laptop.settings.make_home().joinpath("token").touch()  # as a crash may leave it
    with ThreadPoolExecutor(8) as pool:
        (tokens,) = set(pool.map(load_tokens, [laptop.settings] * 8))
    assert len(tokens.admin) == 40


def test_a_generated_token_is_in_the_link_and_private(laptop):
    del laptop.env["WUGLAB_TOKEN"]
    server = laptop.start("serve", "prompt", "--port", 0)
    url = laptop.address_of(server)
    token = re.search(r"#token=(\w+)", server.log.read_text())[1]

    assert url.startswith("http://127.0.0.1:")
    assert [laptop.http_as(each, url).get("/v1/studies").status_code for each in (token, None)] == [200, 401]
    assert (laptop.settings.home / "token").stat().st_mode & 0o077 == 0


def test_help_imports_nothing_heavy():
    code = "import sys, wuglab_cli.main; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"fastapi", "httpx", "numpy", "pandas", "pydantic", "sqlalchemy", "torch"}
