"""`backtrail serve`."""

import click

from backtrail.cli.output import note, say


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    show_default=True,
    metavar="N",
    help="The port to listen on; 0 takes any free one.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="The address to listen on. Beyond loopback, others can use the page: there is no login.",
)
@click.option("--no-browser", is_flag=True, help="Print the address, but do not open it.")
def command(port: int, host: str, no_browser: bool) -> None:
    """Play and watch all three puzzles in the browser.

    \b
    Examples:
      backtrail serve
      backtrail serve --port 9000 --no-browser
    """
    import socket
    import threading
    import webbrowser

    from backtrail.web import server

    with server.listen(host, port) as listener:
        public_names = []
        if not server.is_private(listener):
            machine = socket.gethostname()
            public_names = [host, machine, f"{machine}.local"]
            note(f"Warning: there is no login. Anyone who can reach {host} can use this server.")
        address = server.address(listener)
        say(f"Backtrail is at {address} (Ctrl-C stops it)")
        if not no_browser:
            # The socket already queues connections. A text browser would not return, so: a thread.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.warm_up()
        server.Server(server.create_app(public_names=public_names)).run([listener])
