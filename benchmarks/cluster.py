"""A standalone Spark master with one-core workers, on loopback, for the tests and the benchmarks.

`python benchmarks/cluster.py 2` keeps one running until Ctrl-C.
"""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyspark

HOST = "127.0.0.1"
SPARK_HOME = Path(pyspark.__file__).parent
# The JVMs only forward bytes, so a small heap, the serial collector and the C1 compiler suffice.
JAVA_OPTIONS = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData"
SPARK_DEFAULTS = f"""
spark.driver.host {HOST}
spark.driver.memory 512m
spark.driver.extraJavaOptions {JAVA_OPTIONS}
spark.executor.memory 512m
spark.executor.extraJavaOptions {JAVA_OPTIONS}
spark.ui.enabled false
"""
START_TIMEOUT_SECONDS = 180


@dataclass(frozen=True)
class Cluster:
    url: str
    workers: list[psutil.Process]
    # The variables that bind a driver to loopback, with small heaps.
    environment: dict[str, str]

    def kill_worker(self, index: int = 0) -> None:
        """Simulate a machine failure: kill the worker at `index`, its executor and their Python processes."""
        _kill_tree(self.workers[index])


@contextmanager
def start_cluster(worker_count: int, directory: Path) -> Iterator[Cluster]:
    """Yield the cluster once `worker_count` workers have registered. Logs and work files go to `directory`."""
    directory = directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "spark-defaults.conf").write_text(f"{SPARK_DEFAULTS}spark.local.dir {directory}\n", encoding="utf-8")
    environment = {"SPARK_HOME": str(SPARK_HOME), "SPARK_CONF_DIR": str(directory), "SPARK_LOCAL_IP": HOST}
    environment |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LAUNCHER_OPTS": JAVA_OPTIONS}
    daemon_environment = {"SPARK_DAEMON_MEMORY": "128m", "SPARK_LOCAL_DIRS": str(directory)}
    daemon_environment |= {"SPARK_DAEMON_JAVA_OPTS": f"{JAVA_OPTIONS} -Dspark.master.rest.enabled=false"}
    with ExitStack() as stack:

        def start_daemon(kind: str, name: str, *arguments: object) -> psutil.Process:
            command = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{kind.lower()}.{kind}"]
            with (directory / f"{name}.log").open("wb") as log:
                options = map(str, ("--host", HOST, "--webui-port", 0, *arguments))
                process = psutil.Popen(
                    [*command, *options],
                    env=os.environ | environment | daemon_environment,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                )
            stack.callback(_kill_tree, process)
            return process

        url = f"spark://{HOST}:{(port := find_free_port())}"
        master = start_daemon("Master", "master", "--port", port)
        _wait_for_log_line(directory / "master.log", "elected leader", master)
        names = [f"worker-{index}" for index in range(worker_count)]
        worker_processes = [
            start_daemon("Worker", name, "-c", 1, "-m", "1g", "-d", directory / name, url) for name in names
        ]
        for name, worker in zip(names, worker_processes, strict=True):
            _wait_for_log_line(directory / f"{name}.log", "Successfully registered", worker)
        yield Cluster(url, worker_processes, environment)


def find_free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])


def _wait_for_log_line(log: Path, pattern: str, process: psutil.Process) -> None:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while not re.search(pattern, log_text := log.read_text(encoding="utf-8", errors="replace")):
        if process.status() == psutil.STATUS_ZOMBIE or time.monotonic() > deadline:
            raise RuntimeError(f"Spark did not start. It needs Java 17 or later.\n{log_text}")
        time.sleep(0.1)


def _kill_tree(root: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        root.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work, start_cluster(int(sys.argv[1]), Path(work)) as cluster:
        print("".join(f"export {name}='{value}'\n" for name, value in cluster.environment.items()), end="")
        print(f"spacy project run update . --vars.spark {cluster.url}", flush=True)
        with suppress(KeyboardInterrupt):
            cluster.workers[0].wait()
