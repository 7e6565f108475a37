"""A real server on a free loopback port, for the tests of the API and of the page."""

import threading
from contextlib import contextmanager

from kgreason.server.app import create_app
from kgreason.server.guards import Access
from kgreason.server.listener import listen, server_for


@contextmanager
def serving(app):
    with listen("127.0.0.1", 0, public=False) as listener:
        url, server = f"http://127.0.0.1:{listener.getsockname()[1]}", server_for(app)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def app_for(store, reasoner, token=None):
    return create_app(store, reasoner, Access(token))


def empty(store):
    for row in store.documents():
        store.delete(row["id"])
