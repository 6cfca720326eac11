"""Where others can reach this machine."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
EVERY_NETWORK = ("0.0.0.0", "::")


def network_addresses() -> list[str]:
    """Read from the interfaces, as a classroom may have no internet. The busiest comes first."""
    states, traffic = psutil.net_if_stats(), psutil.net_io_counters(pernic=True)
    found = [
        (
            not ip_address(own.address).is_link_local,
            getattr(traffic.get(name), "bytes_recv", 0),
            own,
        )
        for name, addresses in psutil.net_if_addrs().items()
        for own in addresses
        if own.family == socket.AF_INET and not ip_address(own.address).is_loopback
        if name in states and states[name].isup
    ]
    return [own.address for *_, own in sorted(found, key=lambda row: row[:2], reverse=True)]


def own_names() -> list[str]:
    """Every name by which a browser may rightly ask for this machine."""
    name = socket.gethostname()
    return [*THIS_MACHINE, "0.0.0.0", name, f"{name.partition('.')[0]}.local", *network_addresses()]


def for_others(url: str, listening_on: str | None) -> str:
    """A teacher's browser says localhost, which on a student's phone is the phone."""
    parts = urlsplit(url)
    is_local = parts.hostname in THIS_MACHINE + EVERY_NETWORK
    if not (is_local and listening_on in EVERY_NETWORK and (addresses := network_addresses())):
        return url
    return parts._replace(netloc=addresses[0] + (f":{parts.port}" if parts.port else "")).geturl()
