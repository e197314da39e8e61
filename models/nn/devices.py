"""Which device PyTorch runs on."""

import os

import torch

from factmill.conf.errors import UsageError

# cuDNN plans its attention anew for each shape of batch, and nearly every batch here has its own.
torch.backends.cuda.enable_cudnn_sdp(False)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16() -> bool:
    """Return whether the best device is faster in bfloat16 than in float32."""
    return torch.cuda.is_available() or torch.cpu._is_avx512_bf16_supported()


def card(address: str) -> torch.device:
    """Move this process to a GPU, and return it. `address` is an entry of CUDA_VISIBLE_DEVICES, or else an index."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    index = visible.index(address) if address in visible else int(address) if address.isdigit() else -1
    if not 0 <= index < torch.cuda.device_count():
        raise UsageError(f"PyTorch cannot see the GPU {address}. Check the driver, and that torch was built for CUDA.")
    # Or each worker would also take memory on the first card, and keep some on the card of its last task.
    torch.cuda.set_device(index)
    torch.cuda.empty_cache()
    return torch.device("cuda", index)
