"""Where torch computes, and how it is kept reproducible."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from hapsmith.errors import InputError


@contextmanager
def reproducible(seed: int, requested_device: str) -> Iterator[torch.device]:
    """Seed torch and give the device to use, leaving the caller's torch settings as they were.

    torch gets one CPU thread, because the order of its sums changes with the number of threads.
    """
    cuda = requested_device != "cpu" and torch.cuda.is_available()
    if requested_device == "cuda" and not cuda:
        raise InputError("The model asks for `device: cuda`, but torch finds no GPU. Use `auto`.")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[torch.cuda.current_device()] if cuda else []):
            torch.manual_seed(seed)
            yield torch.device("cuda" if cuda else "cpu")
    finally:
        torch.set_num_threads(threads)
