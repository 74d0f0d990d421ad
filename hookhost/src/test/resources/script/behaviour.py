"""Prints the result of each expression in behaviour.in, or the class of the error that it raises.

behaviour.txt is what CPython 3.12 prints on Linux. DIRECTORY names a directory that has behaviour.in.
"""

import importlib
import os

directory = os.environ["DIRECTORY"]


class Modules(dict):
    """Any name that is not a variable or a built-in one stands for a module."""

    def __missing__(self, name):
        try:
            return importlib.import_module(name)
        except ImportError:
            raise KeyError(name) from None


def scratch(name, content=b"hello"):
    with open(os.path.join(directory, name), "wb") as file:
        file.write(content)
    return file.name


with open(os.path.join(directory, "behaviour.in"), encoding="utf-8") as expressions:
    for line in expressions.read().splitlines():
        try:
            result = ascii(eval(line, {}, Modules(scratch=scratch, directory=directory)))
        except Exception as error:
            result = type(error).__name__
        print(ascii(line.partition("(")[0][:30]), result)
