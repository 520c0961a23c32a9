import ast
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from hapsmith import generators
from hapsmith.core.layout import PACKAGE
from hapsmith.core.seeds import Seeds
from hapsmith.figures.catalogue import FIGURES, STAGES, caption, figures_for
from hapsmith.generators.kind import ModelSpec
from hapsmith.pipeline.config import resolve_config
from hapsmith.pipeline.plan import Plan
from hapsmith.pipeline.steps.training import fit_model
from making import cohort_of, structured_alleles

# A package may import those to its left.
LAYERS = (
    "core stats cohort generators risk checks uses demography privacy guaranteed release "
    "figures pipeline api cli __main__"
)
# These hold constants and import nothing.
CONSTANTS = {"hapsmith", "hapsmith.release.limits", "hapsmith.risk"}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("hapsmith"):
            for name in node.names:
                is_module = (
                    PACKAGE.parent / node.module.replace(".", "/") / f"{name.name}.py"
                ).exists()
                yield f"{node.module}.{name.name}" if is_module else node.module
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names if name.name.startswith("hapsmith."))


def test_imports_point_one_way_and_figures_read_only_tables():
    layers, wrong = LAYERS.split(), []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        allowed = ["core", own] if own == "figures" else layers[: layers.index(own) + 1]
        wrong += [
            (path.name, module)
            for module in set(imports_of(path)) - CONSTANTS
            if module.split(".")[1] not in allowed
        ]
    assert wrong == []


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import hapsmith", ["numpy", "pandas"]),
        ("import hapsmith.cli.main", ["numpy", "snakemake"]),
        ("from hapsmith import *", ["torch"]),
        (
            "from hapsmith.pipeline import config, plan; plan.Plan(config.resolve_config({}))",
            ["torch", "numba", "pandas"],
        ),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, absent):
    check = f"import sys; {code}; print(*sys.modules.keys() & {absent})"
    assert subprocess.check_output([sys.executable, "-c", check], cwd=PACKAGE.parent).strip() == b""


NEW_GENERATOR = """
from dataclasses import dataclass
from hapsmith.generators.controls.model import Independent
from hapsmith.generators.kind import TRAINING_CURVE, Kind

@dataclass(frozen=True)
class Options:
    layers: int = 2

class Novel(Independent):
    kind, options_type = "novel", Options

NOVEL = Kind(model="novel:Novel", options=Options, gpu=True, releasable=True,
             shows=(TRAINING_CURVE,))
"""


def test_a_new_generator_is_one_file_and_one_line(tmp_path, monkeypatch):
    (tmp_path / "novel.py").write_text(NEW_GENERATOR)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(generators.KINDS, "novel", "novel:NOVEL")
    lineup = Plan(
        resolve_config({"models": [{"kind": "novel", "layers": "3"}], "reference": None})
    ).lineup
    assert lineup.on_gpu == lineup.considered == ["novel"]
    assert "training" in figures_for(["genomes"], lineup.shows)
    cohort = cohort_of(structured_alleles(10, 5))
    fitted = fit_model(ModelSpec(**lineup.spec("novel")), cohort, cohort, Seeds(0))
    fitted.generator.save(tmp_path / "model")
    assert generators.load_model(tmp_path / "model").options.layers == 3


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_whole(name):
    assert callable(resolve_name(FIGURES[name].drawer))
    assert FIGURES[name].stage in STAGES and "Good:" in caption(name)
