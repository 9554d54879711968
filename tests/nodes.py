"""A Ray cluster on this machine, for a network namespace that has only loopback."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from unittest import mock

PORT = 6390
ADDRESS = f"127.0.0.1:{PORT}"
BIN = Path(sys.executable).parent


@contextmanager
def local_nodes(count):
    """The `ray start` processes, each with one CPU. Commands started meanwhile inherit the cluster's own token."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("Ray listens on every interface; use make test-ray or make benchmark-ray")
    start = [BIN / "ray", "start", "--block", "--num-cpus=1", "--object-store-memory=200000000"]
    start += ["--disable-usage-stats", "--node-ip-address=127.0.0.1"]
    started = []
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "GLOO_SOCKET_IFNAME": "lo", "RAY_worker_niceness": "0"}
    settings |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with mock.patch.dict(os.environ, settings), tempfile.TemporaryDirectory() as folder:
        head = ["--head", f"--port={PORT}", "--include-dashboard=false", f"--temp-dir={folder}"]
        try:
            for role in [head] + [[f"--address={ADDRESS}"]] * (count - 1):
                node = subprocess.Popen([*start, *role], **output, start_new_session=True)
                started.append(node)
                printed = "".join(takewhile(lambda line: "will now block" not in line, node.stdout))
                if "Ray runtime started" not in printed:
                    raise RuntimeError(f"a node did not start: {printed}")
            os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # commands then take loopback for their own address
            yield started
        finally:
            for node in started[::-1]:
                node.terminate()
                node.wait(60)
