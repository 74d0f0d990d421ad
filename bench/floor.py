"""Runs the real forwarder against a daemon that answers at once. No hosted hook can be faster than that."""

import contextlib
import json
import multiprocessing
import re
import socket
import subprocess
from collections.abc import Iterator
from typing import BinaryIO

from scratch import Server


def answer(refusal: str) -> bytes:
    body = json.dumps({"is": "Answer", "refusal": refusal or None, "changes": [], "log": [], "restart_cycle": False})
    return len(body).to_bytes(4, "big") + body.encode()


def serve(listener: socket.socket, reply: bytes) -> None:
    """After the forwarder's greeting, reply to each request, which is followed by its event."""
    while True:
        with listener.accept()[0] as connection, connection.makefile("rb") as frames:
            read_frame(frames)
            while read_frame(frames) and read_frame(frames):
                connection.sendall(reply)


def read_frame(frames: BinaryIO) -> bytes:
    return frames.read(int.from_bytes(frames.read(4), "big"))


@contextlib.contextmanager
def idle_daemon(server: Server, launcher: str, event: str, refusal: str) -> Iterator[None]:
    subprocess.run([launcher, "install"], check=True, stdout=subprocess.DEVNULL)
    server.qmgr(f"set hook pbshook event = {event}")
    (protocol,) = re.findall(r"PROTOCOL = (\d+)", (server.home / "server_priv/hooks/pbshook.PY").read_text())
    path = server.home / f"pbshook/socket.{protocol}"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.unlink(missing_ok=True)
    path.with_name("missed").unlink(missing_ok=True)
    with socket.create_server(str(path), family=socket.AF_UNIX) as listener:
        daemon = multiprocessing.get_context("fork").Process(target=serve, args=(listener, answer(refusal)))
        daemon.start()
    try:
        yield
    finally:
        server.delete_hooks()
        daemon.terminate()
        daemon.join()
        path.unlink()
