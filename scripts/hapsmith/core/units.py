"""Amounts as people say them."""


def duration(seconds: float) -> str:
    """
    >>> duration(42), duration(200), duration(9000)
    ('42 s', '3 min', '2.5 h')
    """
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def size(bytes_: float) -> str:
    """
    >>> size(3.4e8), size(2.26e9), size(4.1e10)
    ('340 MB', '2.3 GB', '41 GB')
    """
    rounded = float(f"{bytes_:.2g}")
    return f"{rounded / 1e6:g} MB" if rounded < 1e9 else f"{rounded / 1e9:,g} GB"
