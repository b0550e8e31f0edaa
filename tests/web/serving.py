"""Real servers on free loopback ports."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from backtrail.web import server


@contextmanager
def serving(app):
    with server.listen("127.0.0.1", 0) as listener:
        running = server.Server(app)
        thread = threading.Thread(target=running.run, args=[[listener]], daemon=True)
        address = server.address(listener)
        thread.start()
        try:
            yield address
        finally:
            running.should_exit = True
            thread.join()


@contextmanager
def serving_folder(folder):
    """Python's own static server, with its `address`, and the paths that were `asked` for."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            running.asked.append(getattr(self, "path", None))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as running:
        running.address, running.asked = f"http://127.0.0.1:{running.server_port}/", []
        threading.Thread(target=running.serve_forever, daemon=True).start()
        try:
            yield running
        finally:
            running.shutdown()
