"""Requests that cannot reach the server's own network, for addresses that staff type into a page."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

import httpx

from ingest.errors import Unreadable

_IPV4_INSIDE_IPV6 = [
    ip_network(prefix) for prefix in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")
]
_AZURE_HOST_AGENT = ip_address("168.63.129.16")
"""A public address by its number, which on Azure is the machine's own host."""


def is_public(address: str) -> bool:
    found = ip_address(address)
    if isinstance(found, IPv6Address):
        if found.is_site_local:
            return False
        if any(found in prefix for prefix in _IPV4_INSIDE_IPV6):
            found = ip_address(found.packed[-4:])
    return found.is_global and not found.is_multicast and found != _AZURE_HOST_AGENT


def resolve(host: str) -> list[str]:
    return [
        *dict.fromkeys(str(place[0]) for *_, place in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    ]


class PublicTransport(httpx.HTTPTransport):
    """Connects to the very address that it checked, so a name whose answer changes gains nothing.

    A client with a transport of its own ignores proxy settings, which would let the proxy resolve the name.
    """

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode()
        try:
            *others, last = addresses = resolve(host)
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        if not all(map(is_public, addresses)):
            raise Unreadable(
                f"{host} is not a public address: to read it, run `voice-rag ingest` on the server itself"
            )
        for address in others:
            try:
                return self._send(request, host, address)
            except httpx.ConnectError, httpx.ConnectTimeout:
                continue
        return self._send(request, host, last)

    def _send(self, request: httpx.Request, host: str, address: str) -> httpx.Response:
        """The name stays in the Host header, and is what the certificate is checked against."""
        extensions = {**request.extensions, "sni_hostname": host}
        pinned = httpx.Request(
            "GET", request.url.copy_with(host=address), headers=request.headers, extensions=extensions
        )
        return super().handle_request(pinned)
