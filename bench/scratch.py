"""Sets up a scratch PBS server, and pbshook beside it, for a measurement."""

import argparse
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import client

PBSHOOK = os.environ.get("PBSHOOK") or str(Path(__file__).resolve().parent.parent / "pbshook")
PATIENCE = 300
SERVING_WITH_PROBLEMS = 4


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--scratch-server", required=True, metavar="NAME", help="confirms that it may be changed")
    parser.add_argument("--user", default="alice", help="who submits (default: alice)")
    return parser


def wait_for(what: str, condition: Callable[[], object], seconds: float = PATIENCE) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"waited {seconds} s in vain for {what}")
        time.sleep(0.25)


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
        """Have this host's MoM serve so many further vnodes. Those that qmgr creates would never come up."""
        have = set(re.findall(r"(?m)^Node (bench\d+)", self.qmgr("list node @default state")))
        wanted = [f"bench{i}" for i in range(count)]
        if have == set(wanted):
            return
        self.set_jobs(0)
        self.run("../sbin/pbs_mom", "-s", "remove", "bench")
        if wanted:
            with tempfile.NamedTemporaryFile("w") as file:
                print("$configversion 2", file=file)
                for name in wanted:
                    for resource in (f"host = {name}", "ncpus = 32", "mem = 128gb"):
                        print(f"{name}: resources_available.{resource}", file=file, flush=True)
                self.run("../sbin/pbs_mom", "-s", "insert", "bench", file.name)
        os.kill(int((self.home / "mom_priv/mom.lock").read_text()), signal.SIGHUP)
        self.qmgr("\n".join(f"delete node {name}" for name in have - set(wanted)))
        free = r"(?m)^Node bench\d+\s+state = free"
        wait_for("the vnodes", lambda: len(re.findall(free, self.qmgr("list node @default state"))) == count)

    def set_jobs(self, count: int) -> None:
        """Leave exactly this many queued. No hook may be installed."""
        ids = self.run("qselect").split()
        for start in range(count, len(ids), 2000):
            self.run("qdel", "-W", "force", *ids[start : start + 2000])
        client.timed(self.exec, self.user, client.Client.submit, count - len(ids), 3600)

    @contextlib.contextmanager
    def native(self, directory: Path) -> Iterator[None]:
        """Install each Python hook of a directory as a native hook, and its lib/ as PBS_HOME/site_lib."""
        for index, script in enumerate(sorted(directory.glob("*.py"))):
            header = re.search(r"# hook: event=(\S+)", script.read_text())
            self.qmgr(f"create hook h{index} event='{header and header[1]}',order={index + 1},alarm=600")
            self.qmgr(f"import hook h{index} application/x-python default {script}")
            for config in filter(Path.exists, map(script.with_suffix, (".json", ".ini"))):
                self.qmgr(f"import hook h{index} application/x-config default {config}")
        if (directory / "lib").exists():
            shutil.copytree(directory / "lib", self.home / "site_lib", dirs_exist_ok=True)
        try:
            with max((self.home / "server_logs").iterdir()).open(errors="replace") as log:
                log.seek(0, os.SEEK_END)
                yield
                if failure := re.search("Error evaluating Python script.*", log.read()):
                    raise RuntimeError(f"a native hook failed: {failure[0]}")
        finally:
            shutil.rmtree(self.home / "site_lib", ignore_errors=True)
            self.delete_hooks()

    @contextlib.contextmanager
    def hosted(self, directory: Path, *options: str, launcher: str = PBSHOOK) -> Iterator["Daemon"]:
        """Serve a private copy of a directory, from a daemon that has only just started."""
        with tempfile.TemporaryDirectory() as scratch:
            for file in filter(Path.is_file, (*directory.iterdir(), *directory.glob("lib/**/*"))):
                copy = scratch / file.relative_to(directory)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            subprocess.run([launcher, "install"], check=True, stdout=subprocess.DEVNULL)
            daemon = Daemon(scratch, *options, launcher=launcher)
            try:
                yield daemon
            finally:
                self.delete_hooks()
                daemon.process.terminate()
                daemon.process.wait()


class Daemon:
    def __init__(self, hooks: str, *options: str, launcher: str = PBSHOOK) -> None:
        self.launcher = launcher
        started = time.perf_counter()
        self.log = Path(hooks, "log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen([launcher, "serve", "--hooks", hooks, *options], stderr=log)
        while "forwarder: installed" not in self.log.read_text():
            if self.process.poll() is not None:
                raise SystemExit(self.log.read_text())
            time.sleep(0.02)
        self.seconds_to_start = time.perf_counter() - started
        self.status()

    def status(self) -> dict[str, object]:
        asked = subprocess.run([self.launcher, "status", "--json"], stdout=subprocess.PIPE, check=False)
        if asked.returncode not in (0, SERVING_WITH_PROBLEMS):
            raise SystemExit(asked.stdout.decode())
        status: dict[str, object] = json.loads(asked.stdout)
        return status

    def pids(self) -> list[str]:
        return [str(self.process.pid), *subprocess.getoutput(f"pgrep -P {self.process.pid} java").split()]

    def cpu_seconds(self) -> float:
        return sum(map(cpu_seconds, self.pids()))

    def resident_mb(self, measure: str = "Pss") -> int:
        """Sum over the daemon and its workers. A page that they share counts once, or with "Rss" once for each."""
        summaries = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in self.pids())
        return sum(map(int, re.findall(rf"(?m)^{measure}: +(\d+)", summaries))) >> 10
