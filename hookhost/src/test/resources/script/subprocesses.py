"""Starts children as another user, and prints what they see. Run as root, with DIRECTORY set.

subprocesses.txt is what CPython 3.12 prints.
"""

import functools
import os
import pwd
import resource
import signal
import subprocess
import sys
from os import chdir

directory = os.environ["DIRECTORY"]
os.chmod(directory, 0o777)
os.mkdir(directory + "/private", 0o700)
with open(directory + "/tool", "w") as tool:
    tool.write("#!/bin/sh\necho tool\n")
os.chmod(directory + "/tool", 0o755)
IDS = "echo $(grep -E '^(Uid|Gid|Groups|CapEff)' /proc/self/status)"
before = os.getcwd(), dict(os.environ), os.getgroups(), os.umask(0o22)


def show(label, args, **options):
    try:
        done = subprocess.run(args, stdout=subprocess.PIPE, **{"shell": isinstance(args, str), **options})
        result = done.returncode, done.stdout, done.args == args
    except subprocess.SubprocessError as error:
        result = type(error).__name__
    except (OSError, KeyError, ValueError, OverflowError) as error:
        result = type(error).__name__, getattr(error, "filename", None)
    print(label, str(result).replace(directory, "DIRECTORY"))


def owners(prefix):
    found = [os.stat(f"{directory}/{name}") for name in os.listdir(directory) if name.startswith(prefix)]
    return sorted({(file.st_uid, oct(file.st_mode & 0o777)) for file in found})


def demote(uid, gid, then=lambda: None):
    def change():
        os.setgroups([])
        os.setgid(gid)
        os.setuid(uid)
        then()

    return change


user = {"user": 8, "group": 7, "extra_groups": [5, 6]}
show("ids", IDS, **user)
show("names", "id -un; id -Gn", user="daemon", group="bin", extra_groups=["sys"])
show("no groups", IDS, user=8, group=7, extra_groups=[])
show("unknown user", ["id"], user="no-such-name")
show("unknown group", ["id"], group="no-such-name")
show("negative user", ["id"], user=-1)
show("huge user", ["id"], user=2**32)
show("loader", ["/bin/true"], env={"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": directory + "/ld"}, **user)
print(owners("ld"))
show("empty env", ["/usr/bin/env"], env={}, **user)
show("odd env", ["/usr/bin/env"], env={"a b": "1\n'2", b"\xff": b"\xfe=", "-i": "", "f%%": "() { é; }"}, **user)
show("large env", "env | grep ^V | wc -c", env={f"V{n}": "x" * 100_000 for n in range(8)}, **user)
show("too large env", ["/bin/true"], env={"V": "x" * 200_000}, **user)
show("null in env", ["/bin/true"], env={"V": "a\0b"}, **user)
show("= in name", ["/bin/true"], env={"V=": "a"}, **user)
show("cwd", ["pwd"], cwd=directory + "/private", **user)
show("missing cwd", ["pwd"], cwd=directory + "/none", **user)
show("umask", "umask", umask=0o27)
show("group of its own", "test $$ = $(cut -d' ' -f5 /proc/$$/stat)", process_group=0)
show("executable", ["other", "-c", "echo $0"], executable="/bin/sh", **user)
show("other shell", "echo $0", executable="/bin/bash", **user)
show("path", ["tool"], env={"PATH": "/none:" + directory}, **user)
show("not on path", ["id"], env={"PATH": directory}, **user)
show("missing", ["/no/such"], **user)
show("forbidden", [directory + "/private/tool"], **user)
show("status", "exit 127", **user)
show("killed", "kill -9 $$", **user)
show("signals", ["grep", "SigIgn:.*1000$", "/proc/self/status"], **user)
show("descriptors", ["ls", "/proc/self/fd"], **user)
reading, writing = os.pipe()
show("pass_fds", ["bash", "-c", f"echo passed >&{writing}"], pass_fds=[writing], **user)
print(os.read(reading, 100))
with subprocess.Popen(["sh", "-c", "echo $$"], stdout=subprocess.PIPE, **user) as child:
    print("pid", int(child.stdout.read()) == child.pid)

os.environ.update(LD_DEBUG="files", LD_DEBUG_OUTPUT=directory + "/inherited")
os.putenv("PUT", "put")
show("changed os.environ", "echo $PUT $LD_DEBUG", **user)
del os.environ["LD_DEBUG"], os.environ["LD_DEBUG_OUTPUT"]
os.unsetenv("PUT")
print(owners("inherited"))


def log_in(name):
    account = pwd.getpwnam(name)
    os.setsid()
    os.initgroups(name, account.pw_gid)
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    chdir(directory)
    os.umask(0o77)
    os.environ["WHO"] = f"{os.getuid()} {os.geteuid()} {os.getgid()}"


def write(name):
    with open(f"{directory}/{name}", "w") as file:
        file.write("x")


def check_access():
    os.environ["WHO"] = str(os.access(directory + "/private", os.R_OK))


LEADER = "test $$ = $(cut -d' ' -f6 /proc/$$/stat)"
show("demote", IDS, preexec_fn=demote(8, 7))
show("log in", f"id -un; pwd; umask; echo $WHO; {LEADER}", preexec_fn=functools.partial(log_in, "daemon"))
show("env wins", "echo $WHO", env={"WHO": "given"}, preexec_fn=lambda: log_in("daemon"))
show("setsid", LEADER, preexec_fn=os.setsid)
show("setpgrp", LEADER, preexec_fn=os.setpgrp)
show("effective only", ["id", "-ru"], preexec_fn=lambda: os.seteuid(8))
show("file after", ["true"], preexec_fn=demote(8, 7, lambda: write("after")))
show("file after user=", ["true"], preexec_fn=lambda: write("option"), **user)
show("file before", ["true"], preexec_fn=lambda: (write("before"), os.setuid(8)))
print(owners("after"), owners("option"), owners("before"))
show("root's file", ["true"], preexec_fn=demote(8, 7, lambda: write("private/x")))
show("root's directory", ["pwd"], preexec_fn=demote(8, 7, lambda: os.chdir(directory + "/private")))
show("access", "echo $WHO", preexec_fn=demote(8, 7, check_access))
show("back to root", ["id"], preexec_fn=demote(8, 7, lambda: (os.setuid(0), write("private/x"))))
show("group too late", ["id"], preexec_fn=demote(8, 7, lambda: os.setgid(0)))
show("signal to root", ["true"], preexec_fn=demote(8, 7, lambda: os.kill(os.getppid(), 0)))
show("limit", "ulimit -n", preexec_fn=demote(8, 7, lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (99, 99))))
show("nice", "test $(nice) = 19", preexec_fn=lambda: os.nice(40))
show("ignored", "kill -INT $$; echo alive", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
show("close", ["true"], preexec_fn=lambda: os.close(writing))
show("raises", ["true"], preexec_fn=lambda: 1 / 0)
show("exits", ["true"], preexec_fn=sys.exit)
os.close(reading)
os.close(writing)
print(os.listdir(directory + "/private"), os.geteuid(), os.getegid())
print("unchanged", before[:3] == (os.getcwd(), dict(os.environ), os.getgroups()), oct(os.umask(before[3])))
