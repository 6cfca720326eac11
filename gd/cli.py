"""The `gd-lab` command."""

import argparse
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from streamlit.web import cli

from gd.ui.server import addresses
from gd.ui.server.asgi import served
from gd.ui.server.budget import allowed_bytes
from gd.ui.widgets.shell import PAGES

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


def streamlit_options(flags: list[str]) -> dict[str, Any]:
    """Streamlit's flags, read as `streamlit run` reads them."""
    try:
        given = cli.main_run.make_context("gd-lab", ["app.py", *flags]).params
    except click.ClickException as error:
        sys.exit(f"gd-lab: {error.format_message()}")
    return {
        option.opts[0].removeprefix("--"): value
        for option in cli.main_run.params
        if isinstance(option, click.Option)
        and (value := given.get(option.name or "")) not in (None, ())
    }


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
    parser.add_argument(
        "--course", metavar="FOLDER", type=Path, help="serve the lessons in this folder as well"
    )
    parser.add_argument(
        "--no-warm-up", action="store_true", help="do not run each page once at the start"
    )
    options, for_streamlit = parser.parse_known_args()
    if options.course:
        if not options.course.is_dir():
            parser.error(f"--course: there is no folder {options.course}")
        os.environ["GD_LAB_COURSE"] = str(options.course.resolve())
    try:
        allowed_bytes()
    except ValueError as error:
        parser.error(str(error))
    port = options.port or int(os.environ.get("STREAMLIT_SERVER_PORT", 0)) or free_port()
    print(f"GD Lab is at http://localhost:{port}", flush=True)
    if options.classroom:
        links = " or ".join(f"http://{address}:{port}" for address in addresses.network_addresses())
        print(f"Students open {links}" if links else "This machine is on no network.", flush=True)
    address = "0.0.0.0" if options.classroom else "127.0.0.1"
    config = streamlit_options(
        [f"--server.port={port}", f"--server.address={address}", *for_streamlit]
    )
    hosts = [
        name.lower() for name in (*addresses.own_names(), *config.get("server.allowedHosts", ()))
    ]
    pages = [] if options.no_warm_up else list(PAGES)
    sys.argv = [str(app_script())]  # Streamlit looks for its settings beside this
    app = served(app_script(), hosts, f"http://localhost:{port}", pages)
    with suppress(KeyboardInterrupt):
        app.run(config=config | {"server.allowedHosts": hosts})
