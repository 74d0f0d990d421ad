"""Prints the public names of the standard modules that hooks use, one module to a line.

names.txt is what CPython 3.12 prints on Linux.
"""

import importlib
import types

MODULES = """
argparse array ast atexit base64 binascii bisect builtins bz2 calendar codecs collections concurrent.futures
configparser contextlib copy csv dataclasses datetime decimal difflib email.message email.mime.text email.utils enum
errno fcntl fnmatch fractions functools getopt getpass glob grp gzip hashlib heapq hmac http.client importlib inspect io
ipaddress itertools json locale logging logging.handlers lzma math mmap operator optparse os os.path pathlib pickle
platform pprint pwd queue random re resource secrets select selectors shelve shlex shutil signal smtplib socket spwd
sqlite3 ssl stat statistics string struct subprocess sys syslog tarfile tempfile textwrap threading time tomllib
traceback types typing unicodedata urllib.error urllib.parse urllib.request uuid warnings weakref xml.dom.minidom
xml.etree.ElementTree zipfile zlib zoneinfo
"""
CLASSES = """
os.stat_result os.statvfs_result os.DirEntry socket.socket ssl.SSLContext ssl.SSLSocket sqlite3.Connection
sqlite3.Cursor subprocess.Popen datetime.datetime datetime.timedelta time.struct_time re.Pattern re.Match
builtins.str builtins.bytes builtins.int builtins.float builtins.list builtins.dict builtins.set collections.deque
"""


def public_names(owner):
    names = [name for name in dir(owner) if not name.startswith("_")]
    return [name for name in names if not isinstance(getattr(owner, name, None), types.ModuleType)]


for name in MODULES.split():
    try:
        print(name, *public_names(importlib.import_module(name)))
    except ImportError:
        print(name)
for name in CLASSES.split():
    module, _, member = name.partition(".")
    print(name, *public_names(getattr(importlib.import_module(module), member, None)))
