"""A steady stream of submissions, with a record of what became of each."""

import multiprocessing
import os
import pwd
import time
from pathlib import Path
from typing import NamedTuple

import client

ACCEPTED, POLICY, UNAVAILABLE, FAILED, DOWN = "accepted", "policy", "unavailable", "failed", "down"
REFUSALS = {b"refused by policy": POLICY, b"pbshook is not answering": UNAVAILABLE, b"filter hook": FAILED}
# Of every 50, one runs, nine are deleted while they are queued, and the rest are for a hook to refuse.
ROUND = [name for kept in ("run", *["park"] * 9) for name in (kept, *["refuse"] * 4)]
PAUSE_AFTER_TROUBLE = 0.05


class Request(NamedTuple):
    start: float
    end: float
    outcome: str


class Submitter:
    """One connection of the current user's, made again when the server has been away."""

    def __init__(self, pbs_exec: str, padding: str = "") -> None:
        self.client = client.Client(pbs_exec)
        self.common: list[client.Setting] = [
            ("Remove_Files", None, "oe"),
            ("Mail_Points", None, "n"),
            *((name, None, value) for name, _, value in client.JOB if name == "executable"),
            *((name, None, f"{value},PAD=x{padding}") for name, _, value in client.JOB if name == "Variable_List"),
        ]

    def submit(self, name: str) -> Request:
        library, runs = self.client.library, name == "run" or name.startswith("end-")
        job = client.attributes([("Job_Name", None, name), *self.common])
        start = time.monotonic()
        made = library.pbs_submit(self.client.connection, job, None, b"soak" if runs else b"parked", None)
        end = time.monotonic()
        if made:
            return Request(start, end, ACCEPTED)
        message = library.pbs_geterrmsg(self.client.connection) or b""
        outcome = next((outcome for words, outcome in REFUSALS.items() if words in message), DOWN)
        if outcome == DOWN:
            library.pbs_disconnect(self.client.connection)
            self.client.connection = library.pbs_connect(None)
        return Request(start, end, outcome)


def become(user: str) -> None:
    account = pwd.getpwnam(user)
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)


def submit_once(pbs_exec: str, user: str, *names: str, padding: str = "") -> None:
    def work() -> None:
        become(user)
        submitter = Submitter(pbs_exec, padding)
        for name in names:
            submitter.submit(name)

    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()


class Stream:
    """One user submitting as fast as the server answers."""

    def __init__(self, pbs_exec: str, user: str, file: Path) -> None:
        context = multiprocessing.get_context("fork")
        self.file, self.over = file, context.Event()
        self.answered = context.Value("q", 0)  # Those that reached the server.
        self.accepted = context.Value("q", 0)
        self.process = context.Process(target=self.flow, args=(pbs_exec, user), daemon=True)
        self.process.start()

    def flow(self, pbs_exec: str, user: str) -> None:
        with self.file.open("w") as record:
            become(user)
            submitter = Submitter(pbs_exec)
            while not self.over.is_set():
                request = submitter.submit(ROUND[self.answered.value % len(ROUND)])
                print(*request, file=record)
                self.answered.value += request.outcome != DOWN
                self.accepted.value += request.outcome == ACCEPTED
                if request.outcome not in (ACCEPTED, POLICY):
                    time.sleep(PAUSE_AFTER_TROUBLE)

    def finish(self) -> list[Request]:
        self.over.set()
        self.process.join()
        rows = map(str.split, self.file.read_text().splitlines())
        return [Request(float(start), float(end), outcome) for start, end, outcome in rows]
