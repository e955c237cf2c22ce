"""Mixed precision: matrix products in bf16, with weights, softmax and the mixture in fp32."""

import torch

from chronoglot.schemas.checkpoints import Precision


def default_precision(device: torch.device) -> Precision:
    """bf16 where the GPU has it in hardware. On most CPUs it is slower than fp32."""
    has_bf16 = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return "bf16" if has_bf16 else "fp32"
