"""The forwarder's modules. They run in pbs_server's CPython, 3.6 or newer."""
