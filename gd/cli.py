"""The `gd-lab` command."""

import argparse
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

from streamlit.web import cli

from gd.ui.server import addresses

FIRST_PORT = 8501


def app_script() -> Path:
    """A wheel keeps the pages in a folder beside this package; a checkout, at its top."""
    top = Path(__file__).resolve().parent.parent
    return top / "gd_lab_app" / "app.py" if (top / "gd_lab_app").is_dir() else top / "app.py"


def free_port() -> int:
    """The usual port, or the next that is not in use."""
    for port in range(FIRST_PORT, FIRST_PORT + 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    return FIRST_PORT


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="gd-lab",
        description="Serve GD Lab. Other flags, such as --server.port 8600, go to Streamlit.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--classroom",
        action="store_true",
        help="let other machines on this network connect, and print their address",
    )
    parser.add_argument("--server.port", dest="port", type=int, help="the port")
    options, for_streamlit = parser.parse_known_args()
    port = options.port or int(os.environ.get("STREAMLIT_SERVER_PORT", 0)) or free_port()
    print(f"GD Lab is at http://localhost:{port}", flush=True)
    if options.classroom:
        links = " or ".join(f"http://{address}:{port}" for address in addresses.network_addresses())
        print(f"Students open {links}" if links else "This machine is on no network.", flush=True)
    flags = [
        f"--server.port={port}",
        f"--server.address={'0.0.0.0' if options.classroom else '127.0.0.1'}",
        # Or a web page could point its own name at this machine, and use the app from there.
        *(f"--server.allowedHosts={name}" for name in addresses.own_names()),
    ]
    sys.argv = ["streamlit", "run", str(app_script()), *flags, *for_streamlit]
    cli.main(prog_name="gd-lab")
