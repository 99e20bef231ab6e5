"""Where training runs: the device, and this process's place among those that torchrun started."""

import os
import platform
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

import torch
import torch.distributed as distributed

from ..data.errors import PagecutError, first_problem
from ..data.parallel import cores


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    rank: int = 0
    processes: int = 1
    waiting_room: Any = None  # a process group on the CPU, with no time limit to speak of

    @classmethod
    def choose(cls, name: str) -> Self:
        if name == "auto":
            name = (
                "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
            )
        try:
            device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" else name)
            torch.zeros(1, device=device)
        except (RuntimeError, AssertionError) as error:
            raise PagecutError(f"device {name} cannot be used: {first_problem(error)}") from error
        if device.type == "cuda":
            torch.cuda.set_device(device)
        if int(os.environ.get("WORLD_SIZE", 1)) == 1:
            return cls(device)
        if not distributed.is_initialized():
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        room = distributed.new_group(backend="gloo", timeout=timedelta(days=30))
        return cls(device, distributed.get_rank(), distributed.get_world_size(), room)

    @property
    def leads(self) -> bool:
        """Whether this process is the one that writes files and reports."""
        return self.rank == 0

    @property
    def is_cuda(self) -> bool:
        return self.device.type == "cuda"

    @property
    def is_arm(self) -> bool:
        return self.device.type == "cpu" and platform.machine() == "aarch64"

    @property
    def has_bfloat16(self) -> bool:
        """Whether it is the faster type here. It has float32's range, so losses need no scaling."""
        if self.is_cuda:
            return torch.cuda.is_bf16_supported(including_emulation=False)
        return self.is_arm and " bf16" in Path("/proc/cpuinfo").read_text()

    def loader_workers(self) -> int:
        return 0 if self.device.type == "cpu" else max(cores() // self.processes - 1, 1)

    def wait_for_all(self) -> None:
        """NCCL gives up after ten minutes, and the leader may prepare or validate for far longer."""
        if self.processes > 1:
            distributed.barrier(self.waiting_room)
