"""A stand-in for the parts of PBS's module that the forwarder uses. The live tests use the real one."""

import time

QUEUEJOB, MODIFYJOB, RUNJOB, JOBOBIT, MANAGEMENT = 1, 2, 16, 8388608, 2097152
LOG_ERROR = 7

pbs_conf = {}
log = []
current = None


class Field:
    def __init__(self, name, value_type):
        self.name = name
        self._value_type = (value_type,)

    def __get__(self, owner, cls=None):
        return self if owner is None else owner.values.get(self.name)

    def __set__(self, owner, value):
        assert value is None or isinstance(value, self._value_type), f"{self.name} takes {self._value_type}"
        if isinstance(value, moment):
            raise ValueError("not in the future")
        owner.values[self.name] = "" if value is None else value


class Object:
    def __init__(self, label="", **values):
        self.label = label
        self.values = values

    def __str__(self):
        return self.label


def define(cls, **types):
    cls.attributes = dict.fromkeys(types)
    for name, value_type in types.items():
        setattr(cls, name, Field(name, value_type))


class pbs_resource(Object):
    def __getitem__(self, name):
        return getattr(self, name)


class _job(Object):
    @property
    def id(self):
        return self.label


class path(str):
    def __init__(self, text):
        if text.startswith("nosuchhost:"):
            raise ValueError("invalid host")


class moment(int):
    """As Execution_Time, which the server checks only when it is assigned."""


class _queue(Object):
    pass


class _server(Object):
    def queues(self):
        return [_queue("workq", enabled=1, resources_max=pbs_resource(ncpus=8)), _queue("gpu")]

    def queue(self, name):
        return next((queue for queue in self.queues() if str(queue) == name), None)

    def vnode(self, name):
        name.encode()

    def jobs(self):
        """A scan that outlasts any alarm."""
        while True:
            time.sleep(0.01)
            yield _job("1.head")

    def scheduler_restart_cycle(self):
        log.append("cycle ended")


pbs_str, pbs_int, select = type("pbs_str", (str,), {}), type("pbs_int", (int,), {}), type("select", (str,), {})
define(pbs_resource, ncpus=pbs_int, select=select, licences=pbs_int)
define(
    _job,
    Job_Name=pbs_str,
    Account_Name=pbs_str,
    queue=_queue,
    Resource_List=pbs_resource,
    Variable_List=dict,
    Output_Path=path,
    Execution_Time=moment,
)
define(_queue, enabled=pbs_int, resources_max=pbs_resource)
define(_server)


class Event:
    requestor, requestor_host, refusal = "alice", "login", None

    def reject(self, emsg):
        self.refusal = emsg
        raise SystemExit


def event():
    return current


def server():
    return _server("head")


def logmsg(level, message):
    log.append(message)


def logjobmsg(job, message):
    log.append(f"{job}: {message}")
