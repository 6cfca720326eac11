"""The `gd-lab` command."""

import argparse
import socket
import sys
from pathlib import Path

import psutil
from streamlit.web import cli


def app_script() -> Path:
    """A wheel keeps the pages in a folder beside this package; a checkout, at its top."""
    top = Path(__file__).resolve().parent.parent
    return top / "gd_lab_app" / "app.py" if (top / "gd_lab_app").is_dir() else top / "app.py"


def network_addresses() -> list[str]:
    """This machine's addresses, read from its interfaces, as a classroom may have no internet."""
    everything = (address for found in psutil.net_if_addrs().values() for address in found)
    return [
        a.address
        for a in everything
        if a.family == socket.AF_INET and not a.address.startswith("127.")
    ]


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
    # The students' address must be known beforehand. Otherwise Streamlit finds a free port.
    port = options.port or (8501 if options.classroom else None)
    flags = ["--server.address=127.0.0.1", *[f"--server.port={port}"] * bool(port)]
    if options.classroom:
        links = " or ".join(f"http://{address}:{port}" for address in network_addresses())
        print(f"Students open {links}" if links else "This machine is on no network.", flush=True)
        # Streamlit's own greeting would ask a site on the internet for this machine's address.
        flags += ["--server.address=0.0.0.0", "--logger.hideWelcomeMessage=true"]
    sys.argv = ["streamlit", "run", str(app_script()), *flags, *for_streamlit]
    cli.main(prog_name="gd-lab")
