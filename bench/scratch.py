"""Sets up a scratch PBS server, and pbshook beside it, for a measurement."""

import argparse
import contextlib
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import client

PBSHOOK = str(Path(__file__).resolve().parent.parent / "pbshook")


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scratch-server", required=True, metavar="NAME", help="confirms that it may be changed")
    parser.add_argument("--user", default="alice", help="who submits (default: alice)")
    return parser


def cpu_seconds(pid: str) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Server:
    def __init__(self, name: str, user: str) -> None:
        conf = Path(os.environ.get("PBS_CONF_FILE", "/etc/pbs.conf")).read_text()
        settings = dict(re.findall(r"(?m)^(\w+)=(.*)$", conf))
        if settings["PBS_SERVER"] != name:
            raise SystemExit(f"this host's server is {settings['PBS_SERVER']}, not {name}")
        self.name, self.user, self.exec = name, user, settings["PBS_EXEC"]
        self.home = Path(settings["PBS_HOME"])

    def cpu_seconds(self) -> float:
        return cpu_seconds((self.home / "server_priv/server.lock").read_text().strip())

    def run(self, command: str, *arguments: str, input: str = "", user: str = "root") -> str:
        words = [f"{self.exec}/bin/{command}", *arguments]
        return subprocess.run(
            words, input=input, user=user, cwd="/", text=True, capture_output=True, check=False
        ).stdout

    def qmgr(self, directives: str) -> str:
        return self.run("qmgr", input=directives + "\n")

    def prepare(self, vnodes: int) -> None:
        self.delete_hooks()
        queues = Path(__file__).with_name("queues.qmgr").read_text()
        self.qmgr("set server scheduling = false, job_history_enable = false\n" + queues)
        self.set_vnodes(vnodes)

    def delete_hooks(self) -> None:
        self.qmgr("\n".join(f"delete hook {name}" for name in re.findall(r"(?m)^Hook (\S+)", self.qmgr("list hook"))))

    def set_vnodes(self, count: int) -> None:
        have = set(re.findall(r"(?m)^Node (bench\d+)", self.qmgr("list node @default state")))
        wanted = {f"bench{i}" for i in range(count)}
        create = "create node {} Mom={},resources_available.ncpus=32,resources_available.mem=128gb"
        self.qmgr(
            "\n".join(
                [
                    *(f"delete node {n}" for n in have - wanted),
                    *(create.format(n, self.name) for n in sorted(wanted - have)),
                ]
            )
        )

    def set_jobs(self, count: int) -> None:
        """Leave exactly this many queued. No hook may be installed."""
        ids = self.run("qselect").split()
        for start in range(count, len(ids), 2000):
            self.run("qdel", "-W", "force", *ids[start : start + 2000])
        client.timed(self.exec, self.user, client.Client.submit, count - len(ids), 3600)

    @contextlib.contextmanager
    def native(self, directory: Path) -> Iterator[None]:
        """Install each Python hook of a directory as a native hook."""
        for index, script in enumerate(sorted(directory.glob("*.py"))):
            header = re.search(r"# hook: event=(\S+)", script.read_text())
            self.qmgr(f"create hook h{index} event='{header and header[1]}',order={index + 1},alarm=600")
            self.qmgr(f"import hook h{index} application/x-python default {script}")
            if script.with_suffix(".json").exists():
                self.qmgr(f"import hook h{index} application/x-config default {script.with_suffix('.json')}")
        try:
            yield
        finally:
            self.delete_hooks()

    @contextlib.contextmanager
    def hosted(self, directory: Path, *options: str) -> Iterator["Daemon"]:
        """Serve a private copy of a directory, from a daemon that has only just started."""
        with tempfile.TemporaryDirectory() as scratch:
            for file in directory.iterdir():
                if file.is_file():
                    Path(scratch, file.name).write_bytes(file.read_bytes())
            subprocess.run([PBSHOOK, "install"], check=True, stdout=subprocess.DEVNULL)
            daemon = Daemon(scratch, *options)
            try:
                yield daemon
            finally:
                self.delete_hooks()
                daemon.process.terminate()
                daemon.process.wait()


class Daemon:
    def __init__(self, hooks: str, *options: str) -> None:
        started = time.perf_counter()
        self.log = Path(hooks, "log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen([PBSHOOK, "serve", "--hooks", hooks, *options], stderr=log)
        while "forwarder: installed" not in self.log.read_text():
            if self.process.poll() is not None:
                raise SystemExit(self.log.read_text())
            time.sleep(0.02)
        self.seconds_to_start = time.perf_counter() - started
        self.status()

    def status(self) -> dict[str, object]:
        status: dict[str, object] = json.loads(subprocess.check_output([PBSHOOK, "status", "--json"]))
        return status

    def pids(self) -> list[str]:
        return [str(self.process.pid), *subprocess.getoutput(f"pgrep -P {self.process.pid} java").split()]

    def cpu_seconds(self) -> float:
        return sum(map(cpu_seconds, self.pids()))

    def resident_mb(self, measure: str = "Pss") -> int:
        """Sum over the daemon and its workers. A page that they share counts once, or with "Rss" once for each."""
        summaries = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in self.pids())
        return sum(map(int, re.findall(rf"(?m)^{measure}: +(\d+)", summaries))) >> 10
