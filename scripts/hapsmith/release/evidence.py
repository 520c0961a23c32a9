"""What the attacks found of each model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from hapsmith.privacy.shadows import SHADOW_ATTACK
from hapsmith.privacy.targets import EVERYONE

Row = Mapping[Any, Any]


@dataclass(frozen=True)
class Evidence:
    """One model's rows of the tables of these names."""

    exposure: Row
    attacks: pd.DataFrame
    copies: pd.DataFrame
    withheld: str = ""
    phenotype_attacks: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def overall(self) -> list[Row]:
        return [row for row in self.attacks.to_dict("records") if row["level"] == EVERYONE]

    @property
    def by_group(self) -> list[Row]:
        return [row for row in self.attacks.to_dict("records") if row["level"] != EVERYONE]

    @property
    def strongest(self) -> Row:
        return max(self.overall, key=lambda attack: attack["auc"])

    @property
    def has_shadows(self) -> bool:
        return any(row["attack"].endswith(SHADOW_ATTACK) for row in self.overall)

    def with_rows(self, tables: Mapping[str, pd.DataFrame]) -> Self:
        joined: dict[str, Any] = {
            name: pd.concat([getattr(self, name), rows], ignore_index=True)
            for name, rows in tables.items()
        }
        return replace(self, **joined)

    def of_phenotypes(self) -> Self:
        """The same evidence against someone who also knows traits."""
        exposure = {**self.exposure, "panel": int(self.exposure.get("phenotyped_panel", 0))}
        return replace(self, exposure=exposure, attacks=self.phenotype_attacks)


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
