"""Runs a predictor on Spark. The driver streams texts out and results back, and needs no shared disk."""

import os
import re
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock
lazy from py4j.protocol import Py4JError
lazy from pyspark.errors import PySparkException
lazy from pyspark.sql import SparkSession

from tagscout.errors import InputError
from tagscout.inference.backends.base import Predictor
from tagscout.inference.backends.spark_tasks import Job, TaskBuilder, deserialize_batch
from tagscout.inference.backends.spark_workers import ModelDistributor, run_task
from tagscout.paths import LOGS

SPARK_CONFIG = {
    "spark.app.name": "tagscout",
    "spark.log.level": "ERROR",
    "spark.ui.showConsoleProgress": "false",
    "spark.python.worker.reuse": "true",
    # Creates one task per Arrow batch. By default, Spark would repartition the rows of a small table.
    "spark.sql.execution.arrow.localRelationThreshold": "0",
} | {f"spark.executorEnv.{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "RAYON")}
# Each running job blocks one thread of the driver.
MAX_RUNNING_JOBS = 256
# With a second task waiting for each core, no core idles while the driver collects a job and sends the next.
TASKS_PER_CORE = 2
STANDALONE_SCHEME = "spark://"
# The timeout for a master or a worker. YARN and Kubernetes queue a job, and may first have to start machines.
TIMEOUT_VARIABLE = "TAGSCOUT_SPARK_WAIT"
STANDALONE_TIMEOUT_SECONDS, QUEUED_TIMEOUT_SECONDS = 45, 600


class SparkBackend:
    """Starts its session at the first text. The session ends with `close`, or with this process however it ends."""

    def __init__(self, master: str) -> None:
        if not (find_spec("pyspark") and find_spec("pandas")):
            raise InputError(
                "vars.spark needs PySpark, pandas, and Java 17 or later. "
                'Run: pip install "pyspark>=4.3,<5" "pandas>=3.1"'
            )
        self.master = master
        default_timeout = STANDALONE_TIMEOUT_SECONDS if STANDALONE_SCHEME in master else QUEUED_TIMEOUT_SECONDS
        self.timeout_seconds = float(os.environ.get(TIMEOUT_VARIABLE) or default_timeout)
        self._cluster_lock = FileLock(LOGS.resolve() / ".spark")
        self._distributor: ModelDistributor | None = None

    def map(self, predictor: Predictor, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        tasks = TaskBuilder(batches)
        if not (first_job := tasks.build_job(1)):
            return
        # PySpark warns about pandas 3 on every job, but `mapInArrow` converts no data with pandas.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas", FutureWarning)
        with self._report_spark_errors():
            self._distributor = self._distributor or ModelDistributor(self._start_session())
            session = self._distributor.session
            run_job = partial(_run_job, session, partial(run_task, self._distributor.send_model(predictor)))
            with ThreadPoolExecutor(MAX_RUNNING_JOBS) as pool:
                try:
                    yield from self._stream_results(session, tasks, first_job, lambda job: pool.submit(run_job, job))
                except BaseException:
                    session.sparkContext.cancelAllJobs()
                    raise

    def close(self) -> None:
        if self._distributor:
            self._distributor.session.stop()
        self._distributor = None
        self._cluster_lock.release(force=True)

    def _stream_results(
        self, session: SparkSession, tasks: TaskBuilder, first_job: Job, submit: Callable[[Job], Future[pa.Table]]
    ) -> Iterator[pa.RecordBatch]:
        context, running, last_worker_time = session.sparkContext, {submit(first_job): len(first_job)}, time.monotonic()
        while running:
            cores = context.defaultParallelism
            while sum(running.values()) < TASKS_PER_CORE * cores and (job := tasks.build_job(cores)):
                running[submit(job)] = len(job)
            done = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
            # The driver counts as an executor.
            if done or self.master.startswith("local") or len(context.statusTracker().getExecutorInfos()) > 1:
                last_worker_time = time.monotonic()
            elif time.monotonic() - last_worker_time > self.timeout_seconds:
                raise self._build_timeout_error("has had no free worker", "Start one with the requested memory.")
            for future in done:
                del running[future]
                results = future.result()
                tasks.seconds_per_batch = pc.approximate_median(results["seconds"]).as_py()
                yield from (deserialize_batch(payload.as_py()) for payload in results["batch"])

    def _start_session(self) -> SparkSession:
        if self.master.startswith(STANDALONE_SCHEME):
            _check_master_reachable(self.master)
            # A standalone master gives all its cores to one application, so concurrent languages are serialized.
            self._cluster_lock.acquire()
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        builder = SparkSession.Builder().master(self.master).config(map=dict(SPARK_CONFIG))
        future = Future[SparkSession]()

        def create_session() -> None:
            try:
                future.set_result(builder.getOrCreate())
            except Exception as error:
                future.set_exception(error)

        # Spark's connection timeout is not configurable, and the call cannot be interrupted.
        threading.Thread(target=create_session, daemon=True).start()
        if not wait([future], self.timeout_seconds).done:
            raise self._build_timeout_error("has not responded", "Check that the port is not that of the web UI.")
        return future.result()

    def _build_timeout_error(self, problem: str, advice: str) -> InputError:
        summary = f"Spark at {self.master} {problem} for {self.timeout_seconds:.0f} s."
        return InputError(f"{summary} {advice} {TIMEOUT_VARIABLE} sets the timeout.")

    @contextmanager
    def _report_spark_errors(self) -> Iterator[None]:
        try:
            yield
        except (Py4JError, PySparkException) as error:
            causes = re.findall(r"^(?:: )?[\w.]+(?:Error|Exception): .*", str(error), re.MULTILINE) or [str(error)]
            raise InputError(
                f"Spark at {self.master} failed: {causes[-1].lstrip(': ')[:500]}\nEach machine needs Java 17 or later, "
                "and this version of tagscout[spark] in the Python that PYSPARK_PYTHON names. Then run again."
            ) from error


def _check_master_reachable(master: str) -> None:
    """Raise InputError unless an address in the URL `master` accepts a connection. Spark would retry for a minute."""
    for address in master.removeprefix(STANDALONE_SCHEME).split(","):
        host, _, port = address.rpartition(":")
        with suppress(OSError, ValueError, OverflowError), socket.create_connection((host.strip("[]"), int(port)), 10):
            return
    raise InputError(f"Spark at {master} cannot be reached. Start it, or set vars.spark to spark://HOST:PORT or none.")


def _run_job(session: SparkSession, task_function: Callable[..., Iterator[pa.RecordBatch]], job: Job) -> pa.Table:
    frame = session.createDataFrame(pa.Table.from_batches(job))
    return frame.mapInArrow(task_function, "batch binary, seconds double").toArrow()
