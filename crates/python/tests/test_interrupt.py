"""Ctrl-C, as a real signal."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import evocat


def append(text):
    with Path("lab.toml").open("a") as file:
        file.write(text)


def wait_for(path):
    deadline = time.monotonic() + 120
    while not (path.exists() and path.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


def test_a_call_that_is_busy_in_rust_stops_and_records_nothing(campaign):
    """The call is stuck reading a pipe, and only a thread that gets the GIL can signal it."""
    first, second = campaign.ask(2)
    os.mkfifo("pipe.csv")
    pipes = []

    def meet():
        pipes.append(os.open("pipe.csv", os.O_WRONLY))
        interrupt()

    threading.Thread(target=meet).start()
    with pytest.raises(KeyboardInterrupt):
        campaign.tell("pipe.csv")
    # The lock is free, although the abandoned call is still at work.
    assert campaign.tell(first | {"yield": 1}, dry_run=True)["answered"] == 1
    with open(pipes[0], "w") as pipe:
        pipe.write(f"id,yield\n{second['id']},2\n")
    time.sleep(0.5)
    assert campaign.status()["pending"] == 2


@pytest.fixture
def stuck_command(folder):
    """An oracle that answers twice and then hangs. Gives the file that gets its process id."""
    (folder / "oracle.sh").write_text(
        f"cd '{folder}'; echo >> calls\n"
        "if [ $(wc -l < calls) -gt 2 ]; then echo $$ > stuck; exec sleep 600; fi\n"
        """echo '{"yield": 1}'\n"""
    )
    append('[oracle]\ncommand = ["sh", "{home}/oracle.sh"]\nworkers = 1\n')
    return folder / "stuck"


def test_a_run_ends_its_commands_and_keeps_what_was_finished(stuck_command):
    threading.Thread(target=lambda: (wait_for(stuck_command), interrupt())).start()
    campaign = evocat.Campaign("lab.toml")
    with pytest.raises(KeyboardInterrupt):
        campaign.run()
    assert campaign.status()["done"] == 2
    with pytest.raises(ProcessLookupError):
        os.kill(int(stuck_command.read_text()), 0)


def test_the_installed_command_stops_too(stuck_command):
    command = [sys.executable, "-m", "evocat", "--config", "lab.toml"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_for(stuck_command)
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=120)[1]
    assert process.returncode == 1
