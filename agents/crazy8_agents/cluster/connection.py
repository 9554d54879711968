"""Joining a cluster. No cluster is ever started from here."""

import importlib.util
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

_PATIENCE = 5  # seconds; Ray by itself retries for minutes


@contextmanager
def joined(address: str) -> Iterator[None]:
    if importlib.util.find_spec("ray") is None:
        raise ValueError("--ray needs the ray extra: run pip install '.[ray]' in the project's folder")
    _check_reachable(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:
        if type(error).__name__ != "AuthenticationError":  # by name, because older versions of Ray have no such class
            raise
        raise ValueError(
            f"the token for the cluster at {address} is missing or wrong: set RAY_AUTH_TOKEN to what "
            "`ray get-auth-token` prints on the head node, or RAY_AUTH_MODE=disabled for a cluster that has none"
        ) from None
    try:
        yield
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> None:
    """Only HOST:PORT passes: for an address such as "local", Ray would start a cluster of its own."""
    parts = urlsplit(f"//{address}")
    try:
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or parts.path:
        raise ValueError(f"--ray takes the head node's HOST:PORT, as `ray start` prints it, not {address!r}")
    try:
        socket.create_connection((host, port), _PATIENCE).close()
    except OSError as error:
        raise ValueError(f"no Ray cluster answers at {address}: {error.strerror or error}") from None
