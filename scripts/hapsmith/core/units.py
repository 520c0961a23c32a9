"""Amounts as people say them."""


def duration(seconds: float) -> str:
    """
    >>> duration(42), duration(200), duration(9000)
    ('42 s', '3 min', '2.5 h')
    """
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def roughly(amount: float) -> str:
    """
    >>> roughly(3141592), roughly(0.6049)
    ('3,100,000', '0.6')
    """
    return f"{float(f'{amount:.2g}'):,.12g}"


def size(bytes_: float) -> str:
    """
    >>> size(3.4e8), size(2.26e9)
    ('340 MB', '2.3 GB')
    """
    return f"{roughly(bytes_ / 1e6)} MB" if bytes_ < 1e9 else f"{roughly(bytes_ / 1e9)} GB"
