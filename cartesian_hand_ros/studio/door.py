"""Who may reach the page. viser by itself lets in anyone, from any site."""

import ipaddress
import secrets
import socket
from collections.abc import Callable
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import viser
import websockets.asyncio.server
from websockets.http11 import Request, Response

from ..errors import HandError

PING_S, PONG_S = 1.0, 10.0


@dataclass(frozen=True)
class Door:
    """With a `token`, every address starts with it, and the machine's own names are accepted."""

    host: str
    port: int
    token: str = ""

    @property
    def url(self) -> str:
        everywhere = self.host in ("0.0.0.0", "::")
        host = socket.gethostname() if everywhere else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/{self.token}"

    def refusal(self, request: Request) -> str:
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        if len(hosts) != 1 or not self._is_ours(hosts[0]):
            return "this is not one of the studio's host names"
        if origins not in ([], [f"http://{hosts[0]}"]):
            return "the studio answers only its own page"
        given = request.path.partition("?")[0].strip("/")
        if self.token and not secrets.compare_digest(
            given.encode(errors="replace"), self.token.encode()
        ):
            return "open the whole address that the studio printed"
        return ""

    def _is_ours(self, host_and_port: str) -> bool:
        """Another site can point a name of its own at this machine, but not an address."""
        try:
            name = urlsplit(f"//{host_and_port}").hostname or ""
            machine = socket.gethostname().lower()
            own = (machine, f"{machine}.local") if self.token else ()
            if name in ("localhost", self.host.lower(), *own):
                return True
            return ipaddress.ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            return False


def listen(host: str, port: int) -> tuple[socket.socket, Door]:
    """Port 0 is any free one. Beyond loopback, the door has a token."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        reason = getattr(error, "strerror", "") or error
        raise HandError(f"cannot listen on {host}:{port}: {reason}; see --http-port") from None
    address, port = listener.getsockname()[:2]
    token = "" if ipaddress.ip_address(address).is_loopback else secrets.token_urlsafe(24)
    return listener, Door(host or address, port, token)


class _Server(viser.ViserServer):
    def request_share_url(self, verbose: bool = True) -> None:
        """A page could otherwise ask for a tunnel to the whole internet."""


def serve_page(listener: socket.socket, door: Door) -> viser.ViserServer:
    """viser has no hook for its handshake, so its call that starts the server is wrapped."""
    serve = websockets.asyncio.server.serve

    def guarded(handler: Any, *_: Any, process_request: Callable[..., Any], **options: Any) -> Any:
        def admit(connection: Any, request: Request) -> Response | None:
            if why := door.refusal(request):
                return connection.respond(HTTPStatus.FORBIDDEN, f"{why}\n")
            if "?" in request.path:
                # A link's query could make our page take its contents from another server.
                response = connection.respond(HTTPStatus.SEE_OTHER, "")
                response.headers["Location"] = f"/{door.token}"
                return response
            response = process_request(connection, replace(request, path="/"))
            if response:
                response.headers["X-Frame-Options"] = "DENY"
                response.headers["Referrer-Policy"] = "no-referrer"
            return response

        options |= {"ping_interval": PING_S, "ping_timeout": PONG_S}
        return serve(handler, sock=listener, process_request=admit, **options)

    with patch.object(websockets.asyncio.server, "serve", side_effect=guarded) as wrapped:
        server = _Server("127.0.0.1", 0, label="Cartesian Hand", verbose=False)
    if not wrapped.called:
        server.stop()
        raise HandError(f"viser {viser.__version__} cannot be guarded; install viser 1.1")
    return server
