"""Makes ssl trust the system's authorities, and check a server's name as OpenSSL does.

GraalPy trusts Java's own list, does not check a name that is an IP address, and always falls back on the common name.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# Where Debian, Red Hat, SUSE and Alpine keep the certificates that the administrator has chosen to trust.
BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
DIRECTORY = "/etc/ssl/certs"
HOSTNAME_MISMATCH, IP_ADDRESS_MISMATCH = 62, 64


def _default_paths() -> tuple[str, str, str, str]:
    return "SSL_CERT_FILE", next(filter(os.path.isfile, BUNDLES), BUNDLES[0]), "SSL_CERT_DIR", DIRECTORY


def _load_default_certificates(context: Any) -> None:
    """As OpenSSL does, ignore a file that cannot be read."""
    paths = sys.modules["ssl"].get_default_verify_paths()
    files = [paths.cafile] if paths.cafile else []
    for name in os.listdir(paths.capath) if paths.capath else ():
        path = os.path.join(paths.capath, name)
        # OpenSSL reads only the links that are named after a hash. The bundle has those of the distribution.
        is_bundled = paths.cafile in BUNDLES and os.path.realpath(path).startswith("/usr/share/")
        if len(name) == 10 and name[8] == "." and name[9].isdigit() and not is_bundled:
            files.append(path)
    for file in files:
        try:  # noqa: SIM105
            context.load_verify_locations(file)
        except OSError:
            pass


def _address(text: str) -> object:
    import ipaddress

    try:
        return ipaddress.ip_address(text.strip().partition("%")[0])
    except ValueError:
        return None


class NameCheckedConnection:
    """Wraps GraalPy's connection, and lets no data pass until the server's certificate has the right name."""

    def __init__(self, connection: Any, name: str) -> None:
        vars(self).update(_connection=connection, _name=name, _checked=False)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._connection, name, value)

    def do_handshake(self) -> None:
        self._connection.do_handshake()
        names = (self._connection.getpeercert() or {}).get("subjectAltName", ())
        address = _address(self._name)
        if address is None:
            # GraalPy has matched the name, and would have used the common name only without any of these.
            if not any(kind == "DNS" for kind, _ in names):
                self._refuse("Hostname", HOSTNAME_MISMATCH)
        elif not any(kind == "IP Address" and _address(value) == address for kind, value in names):
            self._refuse("IP address", IP_ADDRESS_MISMATCH)
        vars(self)["_checked"] = True

    def read(self, *arguments: Any) -> Any:
        if not self._checked:
            self.do_handshake()
        return self._connection.read(*arguments)

    def write(self, data: Any) -> Any:
        if not self._checked:
            self.do_handshake()
        return self._connection.write(data)

    def _refuse(self, what: str, code: int) -> None:
        message = f"{what} mismatch, certificate is not valid for '{self._name}'."
        text = "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: " + message
        error = sys.modules["ssl"].SSLCertVerificationError(1, text)
        error.verify_code, error.verify_message, error.reason = code, message, "CERTIFICATE_VERIFY_FAILED"
        raise error


def _checking_name(wrap: Any) -> Any:
    def wrap_and_check(context: Any, *arguments: Any, **options: Any) -> Any:
        connection = wrap(context, *arguments, **options)
        name = connection.server_hostname
        if name and context.check_hostname and (_address(name) or not context.hostname_checks_common_name):
            return NameCheckedConnection(connection, name)
        return connection

    return wrap_and_check


def patch(ssl: ModuleType) -> None:
    context = ssl.SSLContext
    ssl._ssl.get_default_verify_paths = _default_paths
    context._host_flags = 0
    context.set_default_verify_paths = _load_default_certificates
    context._wrap_socket = _checking_name(context._wrap_socket)
    context._wrap_bio = _checking_name(context._wrap_bio)
