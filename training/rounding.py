"""Rounds weights to 7 bits so that the errors cancel, after Frantar et al.'s GPTQ (ICLR 2023).

Rounding each weight to its nearest level costs the detector about a point of AP, most of it in the first layers.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from training.layers import ConvNorm

LEVELS = 64  # either side of zero: onnxruntime's reduced range
DAMPING = 0.01  # the paper's share of the mean variance


@torch.no_grad()
def round_weights(network: nn.Module, images: Tensor) -> None:
    """Folds each normalisation into its convolution and rounds it, in order, for the inputs that `images` give it."""
    hooks = []
    for layer in network.eval().modules():
        if isinstance(layer, ConvNorm):
            layer.conv, layer.bn = fuse_conv_bn_eval(layer.conv, layer.bn), nn.Identity()
            hooks.append(layer.conv.register_forward_pre_hook(lambda conv, inputs: _round_layer(conv, inputs[0])))
    network(images)
    for hook in hooks:
        hook.remove()


def _round_layer(conv: nn.Conv2d, inputs: Tensor) -> None:
    """Each weight's error is made up by those not yet rounded, and the mean of what is left by the bias."""
    mean, covariance = _patch_statistics(conv, inputs)
    count = covariance.shape[-1]
    damping = DAMPING * covariance.diagonal(dim1=1, dim2=2).mean(1)[:, None, None] + 1e-8
    spread = torch.linalg.cholesky(torch.linalg.inv(covariance + damping * torch.eye(count)), upper=True)

    original = conv.weight.double().reshape(conv.groups, -1, count)
    largest = original.abs().amax(2)
    step, weights = (largest / LEVELS).clamp(min=1e-30), original.clone()
    for i in range(count):
        rounded = (weights[..., i] / step).round().clamp(-LEVELS, LEVELS) * step
        # The largest weight stays, so that onnxruntime finds the same step.
        rounded = torch.where(original[..., i].abs() == largest, original[..., i], rounded)
        weights -= ((weights[..., i] - rounded) / spread[:, i, i, None])[..., None] * spread[:, None, i]
    conv.bias += ((original - weights) @ mean).flatten()
    conv.weight.copy_(weights.reshape(conv.weight.shape))


def _patch_statistics(conv: nn.Conv2d, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """For each group of channels, the mean and covariance of the patches under the kernel."""
    mean = moment = inputs.new_zeros((), dtype=torch.float64)
    for image in inputs.split(1):
        patches = functional.unfold(image, conv.kernel_size, padding=conv.padding, stride=conv.stride)[0].double()
        patches = patches.unflatten(0, (conv.groups, -1))
        mean = mean + patches.mean(2, keepdim=True) / len(inputs)
        moment = moment + patches @ patches.mT / patches.shape[2] / len(inputs)
    return mean, moment - mean @ mean.mT
