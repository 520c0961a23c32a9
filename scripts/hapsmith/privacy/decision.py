"""The release decision: tables of attacks in, a verdict for each model out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hapsmith.privacy.roc import auc_bounds

MAX_AUC = 0.60
MAX_TRUE_POSITIVE_RATE = 0.05
MIN_USEFULNESS = 0.5
MIN_PANEL = 100
MIN_COPY_AUC = 0.9
TAIL = 0.05
CONTROL_TAIL = 0.001
EVERYONE = "everyone"

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"
NOT_TESTED, WITHHELD = "not tested", "never released"
STRICTER = "Raise the forest's min_count, or release a shorter region or fewer artificial people."


@dataclass(frozen=True)
class Evidence:
    """One model's rows of the tables `exposure`, `attacks`, `copies` and `withheld`."""

    exposure: Mapping[Any, Any]
    attacks: pd.DataFrame
    copies: pd.DataFrame
    withheld: str = ""
    phenotype_attacks: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def overall(self) -> pd.DataFrame:
        return (
            self.attacks[self.attacks["level"] == EVERYONE] if len(self.attacks) else self.attacks
        )


@dataclass(frozen=True)
class Verdict:
    verdict: str
    reason: str
    remedy: str = ""


def gather_evidence(tables: Mapping[str, pd.DataFrame]) -> dict[str, Evidence]:
    def rows(name: str, model: str) -> pd.DataFrame:
        return tables[name][tables[name]["model"] == model] if name in tables else pd.DataFrame()

    return {
        facts["model"]: Evidence(
            facts,
            rows("attacks", facts["model"]),
            rows("copies", facts["model"]),
            "".join(rows("withheld", facts["model"]).get("reason", [])),
            rows("phenotype_attacks", facts["model"]),
        )
        for facts in tables["exposure"].fillna({"doubt": ""}).to_dict("records")
    }


def decide(
    evidence: Mapping[str, Evidence], ladders: Sequence[Sequence[str]], open_forest: str, copy: str
) -> pd.DataFrame:
    """A row for each model. Each ladder runs from its strictest model to its loosest.

    Stopping a ladder at the first model that does not pass keeps its error rate at that of one
    test, so the bound is corrected only for the number of ladders.
    """
    verdicts = {
        model: Verdict(WITHHELD, f"{found.withheld[0].upper()}{found.withheld[1:]}.")
        for model, found in evidence.items()
        if found.withheld
    }
    ladders = [rungs for ladder in ladders if (rungs := [m for m in ladder if m not in verdicts])]
    tail = TAIL / max(len(ladders), 1)
    blind = _blindness(evidence[open_forest], evidence[copy])
    for ladder in ladders:
        stopped = False
        for model in ladder:
            if stopped:
                verdicts[model] = Verdict(
                    NOT_TESTED, "A stricter model of its ladder did not pass."
                )
            elif ruled_out := _ineligibility(evidence[model]):
                verdicts[model] = ruled_out
            else:
                verdicts[model] = _judge(evidence[model], tail, blind)
                stopped = verdicts[model].verdict != PASS
    table = pd.DataFrame(
        {"model": model, **asdict(verdicts[model]), **_figures(found, tail)}
        for model, found in evidence.items()
    )
    table = table.assign(phenotypes="", phenotypes_reason="")
    passed = table.loc[table["verdict"] == PASS, "usefulness"]
    table.insert(2, "released", table.index == (passed.idxmax() if len(passed) else -1))
    # Asked only of a model that has passed, so it adds nothing to the error rate.
    for model in table.loc[table["released"], "model"]:
        if found := _judge_phenotypes(evidence[model], tail):
            table.loc[table["released"], ["phenotypes", "phenotypes_reason"]] = (
                found.verdict,
                found.reason,
            )
    return table


def _judge_phenotypes(found: Evidence, tail: float) -> Verdict | None:
    panel = found.exposure.get("phenotyped_panel", math.nan)
    if math.isnan(panel):
        return None
    if found.phenotype_attacks.empty:
        return Verdict(INCONCLUSIVE, "A trait is known for no test person.")
    exposure = {**found.exposure, "panel": int(panel)}
    return _judge(replace(found, exposure=exposure, attacks=found.phenotype_attacks), tail, None)


def _blindness(open_forest: Evidence, copy: Evidence) -> Verdict | None:
    """Whether the attacks miss the two releases that are known to leak."""
    if copy.overall.empty or copy.overall["auc"].max() < MIN_COPY_AUC:
        missed = "a plain copy of the training people"
    elif not any(_bounds(a, CONTROL_TAIL)[0] > 0.5 for a in open_forest.overall.to_dict("records")):
        missed = "the open forest, which is known to leak"
    else:
        return None
    reason = f"The attacks do not catch {missed}, so their silence proves nothing."
    return Verdict(INCONCLUSIVE, reason, "Use more sites, or more validation and test people.")


def _ineligibility(found: Evidence) -> Verdict | None:
    """What rules a model out without a look at the test people, and so does not stop a ladder."""
    if found.exposure["doubt"]:
        remedy = "Train it on this run's training people alone, and list them in training_samples."
        return Verdict(INCONCLUSIVE, f"It cannot be cleared: {found.exposure['doubt']}.", remedy)
    if not found.exposure["sites"]:
        return Verdict(FAIL, "No site has carriers enough to be released.", "Use a larger cohort.")
    if (worth := found.exposure["usefulness"]) < MIN_USEFULNESS:
        reason = f"Its usefulness is {worth:.2f}, under the floor of {MIN_USEFULNESS}."
        return Verdict(FAIL, reason, "Use a lower min_count, more updates or a larger cohort.")
    return None


def _judge(found: Evidence, tail: float, blind: Verdict | None) -> Verdict:
    if not found.attacks.empty and (leak := _leak(found)):
        return Verdict(FAIL, leak, STRICTER)
    if (panel := found.exposure["panel"]) < MIN_PANEL:
        reason = f"The attacker's panel has {panel} people, and needs {MIN_PANEL}."
        return Verdict(INCONCLUSIVE, reason, "Raise split.validation, or use a larger cohort.")
    if blind:
        return blind
    best, bound = _strongest(found), _upper_bound(found, tail)
    summary = f"The strongest attack has AUC {best['auc']:.3f}, at most {bound:.3f}"
    if bound <= MAX_AUC:
        return Verdict(PASS, f"{summary}.")
    if best["auc"] >= MAX_AUC:
        return Verdict(FAIL, f"{summary}; the limit is {MAX_AUC:.2f}.", STRICTER)
    growth = ((bound - best["auc"]) / (MAX_AUC - best["auc"])) ** 2
    remedy = (
        f"At this AUC it takes about {math.ceil(growth * best['others']):,} test people, not "
        f"{best['others']:,}, with the other sets larger in proportion. Or raise min_count."
    )
    return Verdict(INCONCLUSIVE, f"{summary}: too few people to show {MAX_AUC:.2f}.", remedy)


def _leak(found: Evidence) -> str | None:
    """A significant excess. Groups share the error rate with the others of their level."""
    excess = found.copies[found.copies["p_value"] < TAIL / 2]
    if len(excess):
        row = excess.nsmallest(1, "p_value").iloc[0]
        return (
            f"It has too many {row['likeness']}: {row['count']:,} of {row['of']:,}, against "
            f"{row['real_count']:,} of {row['real_of']:,} among held-out people."
        )
    for level, rows in found.attacks.groupby("level", sort=False):
        tail = TAIL / rows["group"].nunique()
        for attack in rows.sort_values("auc", ascending=False).to_dict("records"):
            if attack["auc"] > MAX_AUC and _bounds(attack, tail)[0] > MAX_AUC:
                whom = "donors" if level == EVERYONE else f"the donors of {attack['group']}"
                return f"The {attack['attack']} attack finds {whom} with AUC {attack['auc']:.3f}."
    worst = found.overall.nlargest(1, "tpr_low").iloc[0]
    if worst["tpr_low"] > MAX_TRUE_POSITIVE_RATE:
        share = f"{worst['tpr']:.1%} of donors at 1% false positives"
        return f"The {worst['attack']} attack finds {share}."
    return None


def _bounds(attack: Mapping[Any, Any], tail: float) -> tuple[float, float]:
    return auc_bounds(attack["auc"], attack["auc_error"], attack["members"], attack["others"], tail)


def _strongest(found: Evidence) -> Mapping[Any, Any]:
    return max(found.overall.to_dict("records"), key=lambda attack: attack["auc"])


def _upper_bound(found: Evidence, tail: float) -> float:
    """Every attack must be under the limit, so taking the highest needs no further correction."""
    bounds = (_bounds(attack, tail) for attack in found.overall.to_dict("records"))
    # An attack that is reliably wrong can be turned round.
    return max(max(high, 1 - low) for low, high in bounds)


def _figures(found: Evidence, tail: float) -> dict[str, Any]:
    shown = ("sites", "people", "usefulness", "usefulness_low", "usefulness_high")
    figures = {name: found.exposure[name] for name in shown}
    if found.overall.empty:
        return figures | dict.fromkeys(("attack", "auc", "auc_low", "auc_bound", "tpr"), np.nan)
    best = _strongest(found)
    return figures | {
        **{name: best[name] for name in ("attack", "auc", "auc_low")},
        "auc_bound": _upper_bound(found, tail),
        "tpr": found.overall["tpr"].max(),
    }
