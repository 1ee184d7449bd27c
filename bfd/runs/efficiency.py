"""What a network and its training cost."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
import torch
from torch.utils.flop_counter import FlopCounterMode

from bfd.allocator import return_freed_memory
from bfd.methods.base import Method
from bfd.models.network import Network
from bfd.runs.metrics import mean


def size(network: Network) -> dict[str, int]:
    """FLOPs are those of one window's products and convolutions, at two per multiply-add."""
    device = next(network.parameters()).device
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        network(torch.ones(1, *network.input_shape, device=device))
    return {
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "bytes": sum(tensor.nbytes for tensor in network.state_dict().values()),
        "flops": counter.get_total_flops(),
    }


def stage_times(method: Method) -> list[dict[str, Any]]:
    return [
        {
            "name": stage.name,
            "steps": stage.steps,
            "seconds": seconds,
            "seconds_per_epoch": stage.steps_per_epoch
            and seconds * stage.steps_per_epoch / stage.steps,
        }
        for stage, seconds in zip(method.schedule, method.seconds.tolist(), strict=True)
    ]


@contextmanager
def watch_resources(gpus: list[int]) -> Iterator[dict[str, float | None]]:
    """Yields a dict that, after the block, holds its peak memory and mean GPU use.

    Memory is sampled, since the system's own peak would be that of a sweep's largest job so far.
    """
    return_freed_memory()  # or what an earlier job in this process used would count as this one's
    process, done = psutil.Process(), threading.Event()
    resident, busy = [process.memory_info().rss], []

    def sample() -> None:
        while not done.wait(0.05):
            resident.append(process.memory_info().rss)
            if gpus:
                busy.append(torch.cuda.utilization(gpus[0]) / 100)

    if gpus:
        torch.cuda.init()
        torch.cuda.reset_peak_memory_stats(gpus[0])
    usage: dict[str, float | None] = {}
    watcher = threading.Thread(target=sample, daemon=True)
    watcher.start()
    try:
        yield usage
    finally:
        done.set()
        watcher.join()
    usage["peak_memory_bytes"] = max(resident)
    usage["peak_gpu_memory_bytes"] = torch.cuda.max_memory_allocated(gpus[0]) if gpus else None
    usage["gpu_utilisation"] = mean(busy)
