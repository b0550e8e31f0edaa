"""A real server on a free loopback port."""

import threading
from contextlib import contextmanager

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
