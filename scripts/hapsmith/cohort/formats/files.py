"""How genotype files are named, compressed and accompanied."""

import re
from pathlib import Path

PLINK_COMPANIONS = {".bed": (".bim", ".fam"), ".pgen": (".pvar", ".psam")}
GZIP_MAGIC, BGZF_OFFSET_BITS = b"\x1f\x8b", 16
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def plain_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def beside(path: Path, *suffixes: str) -> Path | None:
    """The file with the same stem and one of these suffixes, compressed or not."""
    stem = re.sub(r"(?i)\.\w+(\.gz)?$", "", path.name)
    names = (path.with_name(f"{stem}{suffix}{end}") for suffix in suffixes for end in ("", ".gz"))
    return next((name for name in names if name.exists()), None)


def plink_companions(path: Path) -> list[Path]:
    """The files of sites and of people. PLINK 2 also takes the older two beside a .pgen."""
    pairs = zip(PLINK_COMPANIONS[path.suffix.lower()], PLINK_COMPANIONS[".bed"], strict=True)
    return [beside(path, *pair) or path.with_suffix(pair[0]) for pair in pairs]


def companions(path: Path) -> list[Path]:
    """The files that are read along with `path`."""
    if path.suffix.lower() in PLINK_COMPANIONS:
        return plink_companions(path)
    if plain_suffix(path) not in (".hap", ".hapt"):
        return []
    return [
        found for found in (beside(path, ".legend"), beside(path, ".sample", ".samples")) if found
    ]
