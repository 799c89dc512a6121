"""Ctrl-C, as a real signal."""

import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

import evocat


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
def hanging_oracle(folder):
    """It answers twice, and then hangs with the pipe `stuck` open for as long as it lives."""
    os.mkfifo("stuck")
    Path("oracle.sh").write_text(
        f"cd '{folder}'; echo >> calls\n"
        "if [ $(wc -l < calls) -gt 2 ]; then exec sleep 600 > stuck; fi\n"
        """echo '{"yield": 1}'\n"""
    )
    with Path("lab.toml").open("a") as file:
        file.write('[oracle]\ncommand = ["sh", "{home}/oracle.sh"]\nworkers = 1\n')


def signal_when_stuck(send):
    """Returns once the hanging command is gone."""
    with open("stuck") as pipe:
        send()
        pipe.read()


def test_a_run_ends_its_commands_and_keeps_what_was_finished(hanging_oracle):
    watcher = threading.Thread(target=signal_when_stuck, args=[interrupt], daemon=True)
    watcher.start()
    campaign = evocat.Campaign("lab.toml")
    with pytest.raises(KeyboardInterrupt):
        campaign.run()
    watcher.join(timeout=60)
    assert not watcher.is_alive()
    assert campaign.status()["done"] == 2


def test_the_installed_command_stops_too(hanging_oracle):
    with subprocess.Popen(["runner", "--config", "lab.toml"], stderr=subprocess.PIPE) as process:
        signal_when_stuck(lambda: process.send_signal(signal.SIGINT))
        assert b"interrupted" in process.communicate(timeout=120)[1]
    assert process.returncode == 1
