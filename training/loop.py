"""AdamW for a given number of seconds, on a CPU or a GPU."""

import copy
import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

# Customary values, not searched.
WARM_UP_SHARE = 0.03
FINAL_RATE_SHARE = 0.02
WEIGHT_DECAY = 0.05
GRADIENT_LIMIT = 5.0
AVERAGED_STEPS = 1000

Batch = Sequence[Tensor]
Network = TypeVar("Network", bound=nn.Module)


def rate_share(progress: float) -> float:
    """A linear warm-up, then half a cosine."""
    decay = FINAL_RATE_SHARE + (1 - FINAL_RATE_SHARE) * (1 + math.cos(math.pi * progress)) / 2
    return decay * min(1.0, 0.01 + progress / WARM_UP_SHARE)


def optimise(
    network: Network,
    losses: Callable[..., Tensor],
    batches: Iterator[Batch],
    peak_rates: dict[nn.Module, float],
    seconds: float,
) -> Network:
    """Minimises the sum of `losses(*batch)` and returns the moving average of `network`.

    On a GPU the step is recorded once and replayed, so `losses` must keep its shapes and never wait for the device.
    """
    groups = [
        {
            "params": [p for p in part.parameters() if p.requires_grad and (p.ndim > 1) == decayed],
            "lr": torch.tensor(rate * rate_share(0), device=DEVICE),
            "peak": rate,
            "weight_decay": WEIGHT_DECAY * decayed,
        }
        for part, rate in peak_rates.items()
        for decayed in (True, False)
    ]
    on_gpu = DEVICE.type == "cuda"
    torch.backends.cudnn.benchmark = True
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=on_gpu, capturable=on_gpu)
    average = copy.deepcopy(network).eval()
    averaged, live = ([t for t in n.state_dict().values() if t.is_floating_point()] for n in (average, network))
    inputs = [tensor.to(DEVICE) for tensor in next(batches)]

    def step() -> Tensor:
        optimiser.zero_grad()
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=on_gpu, cache_enabled=False):
            parts = losses(*inputs)
        parts.sum().backward()
        nn.utils.clip_grad_norm_([p for group in groups for p in group["params"]], GRADIENT_LIMIT)
        optimiser.step()
        return parts.detach()

    run = recorded(step) if on_gpu else step
    start, reported = time.monotonic(), 0.0
    for number, batch in enumerate(batches, 1):
        progress = (time.monotonic() - start) / seconds
        if progress >= 1:
            break
        for group in optimiser.param_groups:
            group["lr"].fill_(group["peak"] * rate_share(progress))
        for held, tensor in zip(inputs, batch, strict=True):
            held.copy_(tensor, non_blocking=True)
        parts = run()
        torch._foreach_lerp_(averaged, live, max(1 / AVERAGED_STEPS, 10 / (9 + number)))
        if number % 20 == 0 and not parts.isfinite().all():  # Waiting for the device also keeps the clock honest.
            raise FloatingPointError(f"the loss is not finite at step {number}")
        if progress >= reported:
            reported += 0.1
            print(f"{progress:4.0%} step {number}: losses", *(f"{part:.3f}" for part in parts.tolist()), flush=True)
    return average


def recorded(step: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """`step` as a CUDA graph. Networks this small otherwise spend their time launching kernels."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        result = step()

    def replay() -> Tensor:
        graph.replay()
        return result

    return replay
