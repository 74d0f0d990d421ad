"""Connects to a TLS server of its own in several ways, and logs how each ended.

DIRECTORY has the authority ca.pem, and certificates that it signed for the key server.key.
"""

import contextlib
import os
import socket
import ssl
import threading

import pbs

directory = os.environ.pop("DIRECTORY")


def serve(listener, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{directory}/{certificate}.pem", f"{directory}/server.key")
    with contextlib.suppress(OSError), context.wrap_socket(listener.accept()[0], server_side=True) as connection:
        connection.sendall(b"hello")


def connect(label, certificate, name, trusted=True, common_name=True):
    os.environ["SSL_CERT_FILE"] = f"{directory}/{'ca' if trusted else 'missing'}.pem"
    context = ssl.create_default_context()
    del os.environ["SSL_CERT_FILE"]
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.hostname_checks_common_name = common_name
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = threading.Thread(target=serve, args=(listener, certificate))
        server.start()
        try:
            with socket.create_connection(listener.getsockname()) as plain:
                result = context.wrap_socket(plain, server_hostname=name).recv(5).decode()
        except ssl.SSLCertVerificationError:
            result = "refused"
    pbs.logmsg(pbs.LOG_DEBUG, f"{label}: {result}")


connect("right name", "named", "db.example.org", common_name=False)
connect("wrong name", "named", "other.example.org")
connect("unknown authority", "named", "db.example.org", trusted=False)
connect("right address", "named", "192.0.2.1")
connect("wrong address", "named", "192.0.2.2")
connect("common name", "plain", "db.example.org")
connect("common name forbidden", "plain", "db.example.org", common_name=False)
