import re
from collections import OrderedDict

import pbs

MB_PER_CPU = 3900


class Chunk:
    def __init__(self, text):
        count, rest = re.match(r"(?:(\d+)(?::|$))?(.*)", text).groups()
        self.count = int(count or 1)
        self.resources = OrderedDict(part.split("=", 1) for part in rest.split(":") if part)

    @property
    def ncpus(self):
        return int(self.resources.get("ncpus", 1))

    @property
    def mem(self):
        return pbs.size(self.resources["mem"])

    def fill_defaults(self):
        self.resources.setdefault("mpiprocs", str(self.ncpus))
        self.resources.setdefault("ompthreads", str(max(1, self.ncpus // int(self.resources["mpiprocs"]))))
        self.resources.setdefault("mem", "{}mb".format(self.ncpus * MB_PER_CPU))

    def __str__(self):
        return ":".join([str(self.count)] + ["{}={}".format(*item) for item in self.resources.items()])


def parse(select):
    return [Chunk(text) for text in str(select or "1:ncpus=1").split("+")]
