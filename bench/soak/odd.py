# hook: event=queuejob,jobobit order=2 alarm=3
"""Misbehaves as the job's name says: at its submission, or for a name like end-exit, at its end."""

import pbs

event = pbs.event()
name = str(event.job.Job_Name)
vice = name if event.type == pbs.QUEUEJOB else name.partition("end-")[2]


def loop():
    while True:
        pass


def recurse():
    recurse()


if vice == "loop":
    loop()
elif vice == "sleep":
    import time

    time.sleep(600)
elif vice == "recurse":
    recurse()
elif vice == "memory":
    hoard = [bytearray(1 << 20) for _ in range(1 << 20)]
elif vice == "exit":
    import os

    os._exit(0)
elif vice == "print":
    while True:
        print("x" * 100_000)
elif vice == "threads":
    import threading

    threading.Thread(target=loop).start()
elif vice == "children":
    import subprocess

    for _ in range(5):
        subprocess.Popen(["sleep", "20"])
