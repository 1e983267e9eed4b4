"""Races on the database."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier

from django.db import connection


def at_once(calls):
    """Starts them together, each with its own connection, and returns their results."""
    start = Barrier(len(calls))

    def run(call):
        try:
            start.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


@contextmanager
def interrupted_by(write):
    """After each SELECT of the block, `write` runs to its end on another connection."""

    def interrupt(execute, sql, *arguments):
        result = execute(sql, *arguments)
        if sql.lstrip().startswith("SELECT"):
            at_once([write])
        return result

    with connection.execute_wrapper(interrupt):
        yield
