"""Where training runs: the device, and this process's place among those that torchrun started."""

import os
from dataclasses import dataclass
from typing import Self

import torch
import torch.distributed as distributed

from ..data.errors import PagecutError, first_problem
from ..data.parallel import cores


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    rank: int = 0
    processes: int = 1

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
        return cls(device, distributed.get_rank(), distributed.get_world_size())

    @property
    def leads(self) -> bool:
        """Whether this process is the one that writes files and reports."""
        return self.rank == 0

    @property
    def is_cuda(self) -> bool:
        return self.device.type == "cuda"

    def autocast(self) -> torch.autocast:
        """Mixed precision where it is faster: bfloat16 has float32's range, so losses need no scaling."""
        fast = self.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.autocast("cuda" if self.is_cuda else "cpu", torch.bfloat16, enabled=fast)

    def loader_workers(self) -> int:
        return 0 if self.device.type == "cpu" else max(cores() // self.processes - 1, 1)

    def wait_for_all(self) -> None:
        if self.processes > 1:
            distributed.barrier()
