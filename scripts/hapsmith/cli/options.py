"""From the command's words to Snakemake's."""

import os
from pathlib import Path

from hapsmith.core.layout import ROOT

DEFAULT_CONFIG = "hapsmith.yaml"
TARGETS = ("prepare", "sample", "audit", "release", "risk", "demography", "l0_benchmark", "all")
SPELLINGS = {"--configfiles": "--configfile", "-C": "--config", "-c": "--cores", "-j": "--jobs"}
# Snakemake keeps only the last of each of these, so that a config would be lost.
JOINED = ("--configfile", "--config")
RULE_LISTS = (
    *("--forcerun", "-R", "--until", "-U", "--omit-from", "-O"),
    *("--prioritize", "-P", "--allowed-rules", "--preemptible-rules"),
)
VALUE_IS_OPTIONAL = (
    "--cores",
    "--jobs",
    "--quiet",
    "-q",
    "--report",
    "--dag",
    "--rulegraph",
    "--lint",
)
CHOOSE_CORES = ("--cores", "--jobs", "--profile", "--executor", "-e")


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
    # Short options may be run together, as in `-nc4`.
    given = {
        group[0] if group[0][1:2] == "-" or not {"c", "j"} & set(group[0]) else "--cores"
        for group in groups
    }
    if "--configfile" not in given and Path(DEFAULT_CONFIG).is_file():
        groups.append(["--configfile", DEFAULT_CONFIG])
    if given.isdisjoint(CHOOSE_CORES) and "SNAKEMAKE_PROFILE" not in os.environ:
        groups.append(["--cores", "all"])
    return [*targets, *(word for group in groups for word in _with_shipped_profile(group))]


def _split(word: str) -> list[str]:
    """`--config=a=1` and `-c2` hold their values. Other such words are left whole."""
    option, _, value = word.partition("=") if word[1:2] == "-" else (word[:2], "", word[2:])
    option = SPELLINGS.get(option, option)
    return [option, *filter(None, [value])] if option in (*JOINED, *CHOOSE_CORES) else [word]


def _is_target(word: str, group: list[str]) -> bool:
    option, *values = group
    if option in RULE_LISTS:
        return False
    if option == "--config":
        return "=" not in word
    if option == "--configfile" and values:
        return Path(word).suffix.lower() not in (".yaml", ".yml", ".json") and not (
            Path(word).is_file() and not word.startswith("results/")
        )
    return (
        word in TARGETS
        and (bool(values) or option in VALUE_IS_OPTIONAL)
        and (word != "all" or bool(values))
    )


def _with_shipped_profile(group: list[str]) -> list[str]:
    """A shipped profile can be given by its name alone."""
    if group[0] != "--profile" or len(group) < 2:
        return group
    shipped = ROOT / "config" / "profiles" / group[1]
    own = any(Path(group[1], file).exists() for file in ("config.yaml", "profile.yaml"))
    return [group[0], str(shipped), *group[2:]] if shipped.is_dir() and not own else group
