"""A Triton kernel with 2 * 2^24 FP32 operations in each launch."""

import torch
import triton
import triton.language as tl


def scale_and_add(x: tl.tensor, y: tl.tensor, scale: tl.constexpr) -> None:
    offsets = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(y + offsets, scale * tl.load(x + offsets) + tl.load(y + offsets))


if __name__ == "__main__":
    kernel = triton.jit(scale_and_add)
    ones, sums = torch.ones(1 << 24).cuda(), torch.zeros(1 << 24).cuda()
    for _ in range(100):
        kernel[(1 << 14,)](ones, sums, 3.0)
    print("result", sums[-1].item())
