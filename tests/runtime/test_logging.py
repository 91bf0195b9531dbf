import json
import os
import pty
import subprocess
import sys

HOSTILE = "hi\nforged line \x1b[2J"
SCRIPT = """
import logging, os, structlog
from hearth.runtime.logging import set_up_logs
set_up_logs("api")
text, password = os.environ["TEXT"], os.environ["PASSWORD"]
logging.getLogger("library").warning(text)
try:
    raise ValueError(text)
except ValueError:
    structlog.get_logger().exception("failed", body=text)
"""


def log_to(stderr):
    environment = os.environ | {"TEXT": HOSTILE, "PASSWORD": "hunter2"}
    return subprocess.run([sys.executable, "-c", SCRIPT], env=environment, stderr=stderr, check=True).stderr


def test_off_a_terminal_each_record_is_one_line_of_json():
    output = log_to(subprocess.PIPE)
    library, own = map(json.loads, output.splitlines())
    assert (library["event"], library["process"], own["body"]) == (HOSTILE, "api", HOSTILE)
    assert "ValueError" in own["exception"]
    assert b"hunter2" not in output


def test_on_a_terminal_text_cannot_steer_it_or_forge_a_line():
    screen, terminal = pty.openpty()
    log_to(terminal)
    os.write(terminal, b"end")
    output = b""
    while not output.endswith(b"end"):
        output += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert output.count(b"forged line") == 3
    assert b"\nforged" not in output
    assert b"\x1b[2J" not in output
    assert b"hunter2" not in output
