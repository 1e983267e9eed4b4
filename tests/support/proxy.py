"""A TCP proxy, so that a test can take a shared service away from its own processes alone."""

import contextlib
import socket
import threading
from urllib.parse import urlsplit


class Proxy:
    """Stands in front of the service at `url`; `self.url` reaches it through the proxy."""

    def __init__(self, url, default_port):
        parts = urlsplit(url)
        self._target = (parts.hostname, parts.port or default_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._open = True
        account = parts.netloc.rpartition("@")[0]
        address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.url = parts._replace(netloc=f"{account}@{address}" if account else address).geturl()
        threading.Thread(target=self._accept, daemon=True).start()

    @contextlib.contextmanager
    def outage(self):
        self._drop_connections()
        yield
        self._open = True

    def close(self):
        self._drop_connections()
        _hang_up(self._listener)

    def _drop_connections(self):
        self._open = False
        while self._sockets:
            _hang_up(self._sockets.pop())

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if not self._open:
                    _hang_up(client)
                    continue
                server = socket.create_connection(self._target)
                self._sockets += [client, server]
                for pair in ((client, server), (server, client)):
                    threading.Thread(target=_relay, args=pair, daemon=True).start()


def _relay(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    _hang_up(target)


def _hang_up(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
