"""The optimisation loop: mixed precision, progress, validation and checkpoints."""

import logging
import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn
from torch.utils.data import DataLoader, IterableDataset

from ..nn.devices import best_device, has_bfloat16

log = logging.getLogger("factmill")
_PROGRESS_SECONDS = 60


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_tokens: int
    #: The pretrained encoder's peak rate. Layers that start at random learn faster.
    learning_rate: float
    seed: int = 0
    #: How many times to validate and save a checkpoint.
    checks: int = 10
    #: Adam as it comes: one constant rate for every layer, and no weight decay.
    plain: bool = False
    #: The `time.monotonic()` by which to end. Steps are left out, evenly, to keep up with it.
    deadline: float = math.inf


def fit(
    objective: nn.Module,
    pretrained: nn.Module,
    batches: Callable[[int], IterableDataset],
    schedule: Schedule,
    validate: Callable[[], float] | None = None,
    checkpoint: Path | None = None,
) -> None:
    """Minimise `objective(batch)` over `batches(seed)`, and leave it with the weights that validated best.

    `pretrained` is the part of it that needs the gentler rate. A run resumes from `checkpoint` if that exists.
    """
    device = best_device()
    objective.to(device)
    gentle = set(pretrained.parameters())
    groups = [
        {"params": list(pretrained.parameters()), "lr": schedule.learning_rate},
        {"params": [each for each in objective.parameters() if each not in gentle], "lr": 5 * schedule.learning_rate},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.05 * schedule.steps), 1 - step / schedule.steps)
    )
    if schedule.plain:
        optimizer = torch.optim.AdamW(objective.parameters(), schedule.learning_rate, weight_decay=0, fused=True)
        rates = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda _: 1)
    parts: dict = {"objective": objective, "optimizer": optimizer, "rates": rates}
    state: dict = {"step": 0, "score": float("-inf"), "best": None}
    if checkpoint and checkpoint.exists():
        state = torch.load(checkpoint, map_location=device)
        for name, part in parts.items():
            part.load_state_dict(state[name])
        log.info("Resuming at step %d of %d.", state["step"], schedule.steps)

    first, started, losses = state["step"], time.monotonic(), []
    reported = started
    workers = min(6, os.cpu_count() or 1) if device.type == "cuda" else 0
    loader = DataLoader(batches(schedule.seed + first), None, num_workers=workers, pin_memory=bool(workers))
    half = has_bfloat16()
    step, drawn = first, iter(loader)
    while step < schedule.steps:
        batch, before = next(drawn), step
        if not objective.training:
            objective.train()
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            loss = objective({name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()})
        loss.backward()
        nn.utils.clip_grad_norm_(objective.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        time_used = (time.monotonic() - started) / max(schedule.deadline - started, 1e-6)
        step = min(max(step + 1, int(schedule.steps * time_used)), schedule.steps)
        for _ in range(before, step):
            rates.step()
        losses.append(loss.detach())
        if is_check := step * schedule.checks // schedule.steps > before * schedule.checks // schedule.steps:
            objective.eval()
            score = validate() if validate else float(step)
            if score >= state["score"]:
                state["score"], state["best"] = score, {k: v.clone() for k, v in objective.state_dict().items()}
            if checkpoint:
                state |= {"step": step} | {name: part.state_dict() for name, part in parts.items()}
                torch.save(state, checkpoint.with_suffix(".part"))
                checkpoint.with_suffix(".part").replace(checkpoint)
        if is_check or time.monotonic() > reported + _PROGRESS_SECONDS:
            reported = time.monotonic()
            left = (time.monotonic() - started) / (step - first) * (schedule.steps - step)
            scored = f", validation {score:.1f}" if validate and is_check else ""
            mean = torch.stack(losses).mean().item()
            log.info("Step %d of %d: loss %.4f%s, %.0f s left", step, schedule.steps, mean, scored, left)
            losses.clear()
    objective.load_state_dict(state["best"])
    objective.eval()
