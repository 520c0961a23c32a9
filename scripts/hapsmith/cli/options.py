"""From the command's words to Snakemake's."""

import os
import re
from itertools import takewhile
from pathlib import Path

from hapsmith.core.layout import ROOT

DEFAULT_CONFIG = "hapsmith.yaml"
TARGETS = (
    "plan",
    "prepare",
    "sample",
    "audit",
    "release",
    "risk",
    "demography",
    "l0_benchmark",
    "all",
)
SPELLINGS = {
    "--configfiles": "--configfile",
    "-C": "--config",
    "-c": "--cores",
    "-j": "--jobs",
    "-d": "--directory",
}
# Snakemake keeps only the last of each of these, so that a config would be lost.
JOINED = ("--configfile", "--config")
CHOOSE_CORES = ("--cores", "--jobs", "--profile", "--executor", "-e")
# These take the names of targets too.
TAKE_TARGETS = ("--until", "-U", "--omit-from", "-O", "--allowed-rules")
VALUE_IS_OPTIONAL = re.compile(r"-[a-z]*q|--(cores|jobs|quiet|report|default-resources|.*=.*)")


def snakemake_options(words: list[str]) -> list[str]:
    """Targets go first, where no option can take them for its own.

    >>> snakemake_options("-c2 --config name=a audit -R risk".split())
    ['audit', '--cores', '2', '--config', 'name=a', '-R', 'risk']
    """
    targets: list[str] = []
    groups: list[list[str]] = []
    for word in words:
        if word.startswith("-") and word != "--":
            option, *values = _split(word)
            earlier = next((g for g in groups if g[0] == option and option in JOINED), [option])
            groups = [*(group for group in groups if group is not earlier), earlier + values]
        elif word != "--":
            (targets if not groups or _is_target(word, groups[-1]) else groups[-1]).append(word)
        else:
            groups.append([word])
    targets += [word for group in groups if group[0] == "--" for word in group[1:]]
    groups = [group for group in groups if group[0] != "--"]
    given = {group[0] for group in groups}
    default = working_folder(words) / DEFAULT_CONFIG
    if "--configfile" not in given and default.is_file():
        groups.append(["--configfile", str(default)])
    # Short options may be run together, as in `-nc4`.
    has_cores = any(o in CHOOSE_CORES or re.fullmatch(r"-[a-zA-Z]*[cj](\d*|all)", o) for o in given)
    if not has_cores and "SNAKEMAKE_PROFILE" not in os.environ:
        groups.append(["--cores", "all"])
    return [*targets, *(word for group in groups for word in _with_shipped_profile(group))]


def values_of(option: str, words: list[str]) -> list[str]:
    parts = [part for word in words for part in (_split(word) if word[:1] == "-" else [word])]
    after = parts[parts.index(option) + 1 :] if option in parts else []
    return list(takewhile(lambda word: not word.startswith("-"), after))


def working_folder(words: list[str]) -> Path:
    return Path(*values_of("--directory", words)[:1])


def _split(word: str) -> list[str]:
    """`--config=a=1` and `-c2` hold their values. Other such words are left whole."""
    option, _, value = word.partition("=") if word[1:2] == "-" else (word[:2], "", word[2:])
    option = SPELLINGS.get(option, option)
    return (
        [option, *filter(None, [value])]
        if option in (*SPELLINGS.values(), *CHOOSE_CORES)
        else [word]
    )


def _is_target(word: str, group: list[str]) -> bool:
    option, *values = group
    if option in TAKE_TARGETS:
        return False
    if option == "--config":
        return "=" not in word
    if option == "--configfile" and values:
        return Path(word).suffix.lower() not in (".yaml", ".yml", ".json") and not (
            Path(word).is_file() and not word.startswith("results/")
        )
    is_cores = word == "all" and option in CHOOSE_CORES
    return word in TARGETS and bool(
        values or (VALUE_IS_OPTIONAL.fullmatch(option) and not is_cores)
    )


def _with_shipped_profile(group: list[str]) -> list[str]:
    """A shipped profile can be given by its name alone."""
    if group[0] != "--profile" or len(group) < 2:
        return group
    shipped = ROOT / "config" / "profiles" / group[1]
    own = any(Path(group[1], file).exists() for file in ("config.yaml", "profile.yaml"))
    return [group[0], str(shipped), *group[2:]] if shipped.is_dir() and not own else group
