"""Does for a subprocess what CPython does between fork and exec. The system's Python, 3.6 or newer, runs this.

It starts with an empty environment, and takes its steps, such as a change of user. Only then does it read the command
and its environment. Both arrive on a pipe, as Python literals. Errors go back in the form that subprocess reads.
"""

import errno
import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import Any
else:
    import _signal as signal  # The signal module would add a third to the start-up time.


def run_step(name: str, *arguments: "Any") -> None:
    if name == "setrlimit":
        resource.setrlimit(*arguments)
    elif name == "pthread_sigmask":
        signal.pthread_sigmask(*arguments)
    elif name == "signal":
        signal.signal(arguments[0], signal.SIG_IGN if arguments[1] else signal.SIG_DFL)
    else:
        getattr(os, name)(*arguments)


def launch(request: int, steps_size: int, errors: int) -> str:
    """Return why the command did not start."""
    os.set_inheritable(errors, False)
    # Python ignores these, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    text = b""
    while len(text) < steps_size:
        part = os.read(request, steps_size - len(text))
        if not part:
            raise EOFError
        text += part
    own_steps, preexec_steps = eval(text)
    try:
        for step in own_steps:
            run_step(*step)
    except OSError as error:
        return f"OSError:{error.errno:x}:noexec"
    try:
        for step in preexec_steps:
            run_step(*step)
    except Exception as error:
        return f"SubprocessError:0:Exception occurred in preexec_fn. {error}"
    with open(request, "rb") as rest:
        programs, arguments, environment = eval(rest.read())
    failures = []
    for program in programs:
        try:
            os.execve(program, arguments, environment)
        except OSError as error:
            failures.append(error.errno)
        except ValueError as error:
            return f"ValueError:0:{error}"
    significant = [number for number in failures if number not in (errno.ENOENT, errno.ENOTDIR)]
    return f"OSError:{(significant or failures[-1:] or [errno.ENOENT])[0]:x}:"


def main(request: int, steps_size: int, errors: int) -> None:
    try:
        failure = launch(request, steps_size, errors)
    except BaseException as error:
        failure = f"SubprocessError:0:pbshook could not start the command: {type(error).__name__}"
    os.write(errors, failure.encode(errors="replace"))
    os._exit(255)


main(*map(int, sys.argv[1:]))
