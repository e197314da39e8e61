"""Which device PyTorch runs on."""

import os

import torch

from ..conf.errors import UsageError

# cuDNN plans its attention anew for each shape of batch, and nearly every batch here has its own.
torch.backends.cuda.enable_cudnn_sdp(False)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def card(address: str) -> torch.device:
    """Return the GPU that Spark calls `address`, which counts among all the machine's cards, not the visible ones."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    index = visible.index(address) if address in visible else int(address) if address.isdigit() else -1
    if not 0 <= index < torch.cuda.device_count():
        raise UsageError(f"PyTorch cannot see the GPU {address}. Check the driver, and that torch was built for CUDA.")
    return torch.device("cuda", index)
