"""Chunks on a Ray cluster. Each is a function of its arguments, so a lost one is run again."""

import logging
import math
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from ..errors import HandError, needing_extra
from .chunks import Chunk, OnProgress, usual_envs
from .evaluation import Episode
from .parcel import Parcel
from .setup import Setup

RETRIES = 10
MOST_ENVS_PER_CORE = 128
CONNECT_S = 5.0


class OnCluster:
    def __init__(self, ray: Any, setup: Setup, most_envs: int | None) -> None:
        self._ray, engine = ray, setup.engine
        has_gpus = engine.backend == "warp" and "GPU" in ray.cluster_resources()
        on_gpus = has_gpus if engine.device is None else engine.device != "cpu"
        if on_gpus and not has_gpus:
            raise HandError(
                f"the device {engine.device} needs the warp backend and a cluster with a GPU; "
                "use the device cpu"
            )
        self.setup = replace(setup, engine=replace(engine, device="cuda" if on_gpus else "cpu"))
        self._resource = "GPU" if on_gpus else "CPU"
        self._most_envs = most_envs or (
            usual_envs(self.setup.engine) if on_gpus else MOST_ENVS_PER_CORE
        )
        self._parcel = ray.put(Parcel.of(self.setup))
        self._remote = ray.remote(num_gpus=int(on_gpus), max_retries=RETRIES)(_play)

    def play(self, chunks: Sequence[Chunk], on_progress: OnProgress) -> list[Episode]:
        ray, total = self._ray, sum(len(chunk.seeds) for chunk in chunks)
        workers = max(1, ray.cluster_resources().get(self._resource, 1))
        size = min(self._most_envs, math.ceil(total / workers))
        parts = [part for chunk in chunks for part in chunk.split(size)]
        played: dict[Any, list[Episode]] = {
            self._remote.remote(self._parcel, part): [] for part in parts
        }
        waiting, done = list(played), 0
        try:
            while waiting:
                ready, waiting = ray.wait(waiting, timeout=1)
                for future in ready:
                    if isinstance(outcome := ray.get(future), str):
                        raise HandError(outcome)
                    played[future], done = outcome, done + len(outcome)
                on_progress(done / total)
        except ray.exceptions.RayError as error:
            last_line = str(error).strip().rpartition("\n")[2]
            raise HandError(f"the Ray cluster could not run a chunk: {last_line}") from error
        finally:
            for future in waiting:
                ray.cancel(future, force=True)
        return [episode for episodes in played.values() for episode in episodes]


def _play(parcel: Parcel, chunk: Chunk) -> list[Episode] | str:
    try:
        return parcel.play(chunk)
    except HandError as error:
        return str(error)


@contextmanager
def on_cluster(address: str, setup: Setup, most_envs: int | None) -> Iterator[OnCluster]:
    """Uses the connection that this process has, if it has one."""
    with private_ray(loopback=address == "local") as ray:
        if ray.is_initialized():
            yield OnCluster(ray, setup, most_envs)
            return
        options: dict[str, Any] = {"include_dashboard": False} if address == "local" else {}
        try:
            if address not in ("local", "auto"):
                _knock(address)
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except Exception as error:  # Ray raises a bare one when a node does not start
            raise HandError(f"no Ray cluster answers at {address}: {error}") from None
        try:
            yield OnCluster(ray, setup, most_envs)
        finally:
            ray.shutdown()


@contextmanager
def private_ray(loopback: bool) -> Iterator[Any]:
    """Ray, such that a cluster started in this block sends nothing anywhere.

    Even with no dashboard and no usage statistics, a head node starts the process that gathers
    them, which asks the clouds' metadata addresses where it is. So that process is left out.
    """
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
    if loopback:
        settings["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # despite its name, on Linux too
        settings["RAY_worker_niceness"] = "0"  # or any other program starves the workers
    with patch.dict(os.environ, settings):
        with needing_extra("ray", "a cluster"):
            import ray
        with (
            patch("ray._private.node.Node.start_api_server"),
            patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", not loopback),
        ):
            yield ray


def _knock(address: str) -> None:
    """Ray itself would go on trying for many minutes."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if not (place.hostname and place.port):
        raise ValueError("expected local, auto or HOST:PORT")
    socket.create_connection((place.hostname, place.port), CONNECT_S).close()
