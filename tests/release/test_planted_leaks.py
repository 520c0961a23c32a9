"""Real people who are neither members nor targets make the perfect release. Leaks go into it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from hapsmith.cohort.simulate import Simulation, simulate_cohort
from hapsmith.core.arrays import haplotypes_of
from hapsmith.core.bits import BitMatrix
from hapsmith.generators.cohorts import draw_genomes, training_data
from hapsmith.generators.controls.model import Independent, Mosaic, MosaicOptions, NoOptions
from hapsmith.generators.forest.model import Forest, ForestOptions
from hapsmith.privacy.membership import ATTACKS, attack_membership
from hapsmith.privacy.roles import Roles
from hapsmith.privacy.scene import Scene
from hapsmith.privacy.shadows import SHADOW_ATTACK
from hapsmith.privacy.targets import Targets
from hapsmith.privacy.usefulness import taught_by_donors
from hapsmith.release.audit import audit_privacy
from hapsmith.release.candidate import candidate
from hapsmith.release.decision import Attempt, Contest, decide
from hapsmith.release.evidence import Evidence
from hapsmith.release.site_filter import SiteFilter
from making import cohort_of, structured_alleles

pytestmark = pytest.mark.xdist_group("leaks")


class World:
    def __init__(self):
        cohort = simulate_cohort(Simulation(people=3400, length=1_500_000), seed=1).take_sites(
            slice(None, None, 5)
        )
        order = np.random.default_rng(0).permutation(3400)
        self.strangers, *sets = (
            cohort.take_people(part) for part in np.split(order, [1200, 2400, 2800])
        )
        self.roles, self.train = Roles(*sets), sets[0]
        self.data = training_data(self.train, sets[1])
        self.forest = Forest.fit(self.data, ForestOptions(min_count=0), seed=0)
        self.controls = {
            "open": replace(
                self.evidence(draw_genomes(self.forest, self.train, None, 0)), withheld="a control"
            ),
            "copy": replace(self.evidence(self.train), withheld="a control"),
        }
        self.safe = self.evidence(self.strangers)

    def evidence(self, genomes, roles=None):
        roles = roles or self.roles
        taught = taught_by_donors(self.forest, roles.panel.alleles)
        tables = audit_privacy(genomes, roles, taught, seed=0)
        exposure = tables["exposure"].iloc[0].to_dict()
        return Evidence(exposure, *(tables.get(n, pd.DataFrame()) for n in ("attacks", "copies")))

    def decide(self, *ladders, leaky_shadows=(), attempt=1, allowance=1, **evidence):
        """No generator made these genomes, so another attack's rows stand for their shadows."""
        self.shadowed = []

        def run_shadows(model):
            self.shadowed.append(model)
            like = self.controls["copy"] if model in leaky_shadows else self.safe
            return {
                "attacks": like.attacks.query("attack == 'combined'").assign(attack=SHADOW_ATTACK)
            }

        contest = Contest(ladders or [[name] for name in evidence], "open", "copy")
        table = decide(self.controls | evidence, contest, run_shadows, Attempt(attempt), allowance)
        return table.set_index("model")

    def with_donors(self, people):
        alleles, columns = self.strangers.alleles.unpack(), haplotypes_of(people)
        alleles[:, columns] = self.train.alleles.unpack()[:, columns]
        return replace(self.strangers, alleles=BitMatrix.pack(alleles))


@pytest.fixture(scope="module")
def world():
    return World()


def test_strangers_are_released_and_controls_never(world):
    table = world.decide(safe=world.safe)
    assert table["verdict"].to_dict() == {
        "open": "never released",
        "copy": "never released",
        "safe": "pass",
    }
    assert table["released"].tolist() == [False, False, True]
    assert table.loc["safe", "usefulness"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    "leak", ["copies", "noisy copies", "mosaics", "1% copies", "one small group"]
)
def test_a_planted_leak_is_refused(world, leak):
    genomes, roles = world.train, world.roles
    if leak == "noisy copies":
        flips = np.random.default_rng(0).random((len(genomes.sites), 2400)) < 0.005
        genomes = replace(genomes, alleles=BitMatrix.pack(genomes.alleles.unpack() ^ flips))
    elif leak == "mosaics":
        model = Mosaic.fit(world.data, MosaicOptions(effective_size=30_000), seed=0)
        genomes = draw_genomes(model, world.train, None, 0)
    elif leak == "1% copies":
        genomes = world.with_donors(np.arange(12))
    elif leak == "one small group":
        genomes = world.with_donors(np.arange(40))
        roles = Roles(
            *(
                replace(c, people=c.people.copy())
                for c in (roles.members, roles.panel, roles.others)
            )
        )
        for cohort in (roles.members, roles.panel, roles.others):
            cohort.people["super_population"] = "ONE"
        roles.members.people.loc[:39, "population"] = roles.others.people.loc[:19, "population"] = (
            "SMALL"
        )
    listed = SiteFilter.of([world.train], 0).draw(world.train.alleles, np.random.default_rng(0))
    found = world.evidence(candidate(genomes, world.train, listed), roles)
    assert world.decide(leaky=found).loc["leaky", "verdict"] == "fail"
    assert world.shadowed == []
    if leak == "one small group":
        by_attacks_alone = world.decide(leaky=replace(found, copies=world.safe.copies))
        assert "donors of SMALL" in by_attacks_alone.loc["leaky", "reason"]


def test_a_sharp_site_floor_leaks_by_itself(world):
    listed = world.strangers.take_sites(world.train.alleles.row_sums() >= 1)
    overall = pd.DataFrame(world.evidence(listed).overall).set_index("attack")
    assert overall.loc["site list", "auc_low"] > 0.55


def test_a_release_that_shuns_its_donors_is_caught_too(world, monkeypatch):
    shunning = np.random.default_rng(0).normal(-1.0 * (np.arange(1800) < 1200))
    monkeypatch.setitem(ATTACKS, "rare alleles", lambda scene: shunning)
    row = world.decide(model=world.evidence(world.strangers)).loc["model"]
    assert (row["verdict"], row["auc"]) == ("fail", pytest.approx(0.76, abs=0.04))


def test_safe_but_useless_genomes_are_not_released(world):
    genomes = draw_genomes(Independent.fit(world.data, NoOptions(), 0), world.train, None, 0)
    row = world.decide(flat=world.evidence(genomes)).loc["flat"]
    assert row["verdict"] == "fail" and row["usefulness"] < 0.1


def test_a_ladder_stops_at_its_first_failure_and_shadows_go_to_the_most_useful(world):
    def worth(value):
        return replace(world.safe, exposure=world.safe.exposure | {"usefulness": value})

    leaky = replace(world.controls["copy"], withheld="")
    models = {"a": worth(0.6), "b": worth(0.8), "c": leaky, "d": worth(1), "e": worth(0.7)}
    table = world.decide(["a", "b", "c", "d"], ["e"], leaky_shadows=["b"], f=worth(1), **models)
    assert table.loc[list("abcdef"), "verdict"].tolist() == [
        "not tested",
        "fail",
        "fail",
        "not tested",
        "pass",
        "never released",
    ]
    assert world.shadowed == table.index[table["shadows"]].tolist() == ["b", "e"]
    assert table.index[table["released"]].tolist() == ["e"]
    assert table.loc["e", "auc_bound"] > world.decide(e=world.safe).loc["e", "auc_bound"]


def test_the_bound_allows_for_attempts_and_hidden_relatives(world):
    first, fifth, related = (
        world.decide(model=world.safe, **how).loc["model", "auc_bound"]
        for how in ({}, {"attempt": 5}, {"allowance": 1.5})
    )
    assert fifth > first + 0.01
    assert norm.ppf(related) == pytest.approx(1.5 * norm.ppf(first))


def test_an_attack_that_cannot_fire_is_not_counted(world):
    common = world.strangers.take_sites(world.roles.panel.alleles.is_common())
    attacks = {row["attack"] for row in world.evidence(common).overall}
    assert ATTACKS.keys() - attacks == {"rare alleles"}


def test_weak_evidence_is_inconclusive(world):
    def row(**smaller):
        roles = replace(
            world.roles,
            **{k: getattr(world.roles, k).take_people(slice(n)) for k, n in smaller.items()},
        )
        return world.decide(model=world.evidence(world.strangers, roles)).loc["model"]

    for found, words in (
        (row(panel=60), "needs 100"),
        (row(panel=0), "needs 100"),
        (row(others=25), "held-out people, not 25"),
    ):
        assert found["verdict"] == "inconclusive" and words in found["reason"] + found["remedy"]
    for control in ("open", "copy"):
        table = world.decide(
            ["model"], model=world.safe, **{control: replace(world.safe, withheld="a control")}
        )
        assert "do not catch" in table.loc["model", "reason"] and not table["released"].any()


def test_external_models_must_declare_training_people_outside_the_test_set(world):
    roles = world.roles
    train, panel, test = (
        c.people["sample"].tolist() for c in (roles.members, roles.panel, roles.others)
    )
    assert "not declared" in roles.as_declared(None).doubt
    assert "test people" in roles.as_declared([*train, test[0]]).doubt
    assert "not in the cohort" in roles.as_declared([*train, "someone else"]).doubt
    declared = roles.as_declared(train + panel[:50])
    assert (declared.doubt, len(declared.members.people), len(declared.panel.people)) == (
        "shadow models of another tool cannot be trained here",
        1250,
        350,
    )


def test_genomes_made_without_the_targets_give_chance_and_honest_intervals():
    rows = []
    for seed in range(40):
        release, panel, targets = (
            cohort_of(structured_alleles(n, 96, 3 * seed + i)) for i, n in enumerate((90, 60, 240))
        )
        for cohort in (panel, targets):
            cohort.people["released_label"] = ""
        scene = Scene(release.take_sites(slice(80)), panel, targets, seed)
        rng = np.random.default_rng(seed)
        asked = Targets.of(targets, np.arange(240) < 150, panel.alleles, rng)
        rows.append(attack_membership(scene, asked)["attacks"].query("level == 'everyone'"))
    table = pd.concat(rows).assign(covered=lambda t: (t["auc_low"] <= 0.5) & (t["auc_high"] >= 0.5))
    by_attack = table.groupby("attack")[["auc", "covered"]].mean()
    assert (by_attack["auc"] - 0.5).abs().max() < 0.02
    assert by_attack["covered"].min() >= 0.85 and table["covered"].mean() >= 0.93
