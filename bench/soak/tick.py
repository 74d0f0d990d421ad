# hook: event=periodic freq=1
"""Notes whether another run of it is under way."""

import fcntl
import time

from pbshook import config

with open(config()["ticks"], "a") as file:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        file.write("alone\n")
        time.sleep(0.7)
    except BlockingIOError:
        file.write("overlap\n")
