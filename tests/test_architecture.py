"""The shape of the package: which way imports go, what loads at import, and what it depends on."""

import ast
import json
import re
import subprocess
import sys
from configparser import ConfigParser
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest

import clusteralign as ca

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "clusteralign"
LAYERS = ["core", "io", "preprocess", "embed", "cluster", "models", "survival", "markers", "validation"]
LAYERS += ["plots", "report", "cli"]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in sorted(PACKAGE.rglob("*.py"))
    if not path.name.startswith("_")
}


def notebook_of(module):
    source = SOURCES[module]
    named = re.search(r"File to edit: (\S+\.ipynb)", source.read_text(encoding="utf-8"))
    assert named, f"{module} was not exported from a notebook"
    return (source.parent / named[1]).resolve()


def imports_of(module):
    """Every name that `module` imports, inside functions too. `from a import b` gives `a` and `a.b`."""
    for node in ast.walk(ast.parse(SOURCES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield home
            yield from (f"{home}.{alias.name}" for alias in node.names)


def test_every_module_has_its_notebook():
    assert SOURCES
    assert [module for module in SOURCES if not notebook_of(module).is_file()] == []


def test_a_module_lies_in_the_folder_of_its_notebook():
    nested = [module for module in SOURCES if module.count(".") == 2]
    assert {module.split(".")[1] for module in nested} == set(LAYERS)
    assert [module for module in nested if notebook_of(module).parent.name != module.split(".")[1]] == []


def test_imports_have_cells_of_their_own():
    """The docs build runs every cell that imports, and skips the examples that a mixed cell would rely on."""
    mixed = []
    for path in map(notebook_of, SOURCES):
        for cell in json.loads(path.read_bytes())["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code" and "#| export" not in source.replace("# |", "#|"):
                kinds = {isinstance(node, ast.Import | ast.ImportFrom) for node in ast.parse(source).body}
                mixed += [(path.name, source[:50])] if len(kinds) == 2 else []
    assert mixed == []


def test_a_module_imports_only_from_earlier_notebooks():
    place = {module: (LAYERS.index((path := notebook_of(module)).parent.name), path.name) for module in SOURCES}
    place["clusteralign.plots"] = max(at for at in place.values() if LAYERS[at[0]] == "plots")
    place |= {f"clusteralign.{name}": place[f"clusteralign.{home}"] for name, home in ca._HOME.items()}
    edges = [(module, name) for module in SOURCES for name in imports_of(module) if name in place]
    assert edges
    assert [(module, name) for module, name in edges if place[name] >= place[module]] == []


def test_every_imported_library_is_declared():
    def canonical(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    settings = ConfigParser()
    settings.read(ROOT / "settings.ini", encoding="utf-8")
    optional = [needs for extra, needs in settings["extras"].items() if extra != "dev"]
    declared = {
        canonical(line) for line in "\n".join([settings["package"]["requirements"], *optional]).split("\n") if line
    }
    libraries = {name.partition(".")[0] for module in SOURCES for name in imports_of(module)}
    libraries -= {*sys.stdlib_module_names, "clusteralign"}
    providers = packages_distributions()
    assert {name for name in libraries if declared.isdisjoint(map(canonical, providers.get(name, [name])))} == set()


def loaded_by(code):
    script = f"import sys; before = set(sys.modules); {code}; print(*set(sys.modules) - before)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    return {name.partition(".")[0] for name in printed.split()} - set(sys.stdlib_module_names)


def test_importing_the_package_loads_no_library():
    assert loaded_by("import clusteralign") == {"clusteralign"}


def test_the_command_line_starts_without_the_science():
    assert loaded_by("import clusteralign.cli.commands").isdisjoint({"numpy", "pandas", "torch"})


def test_reading_data_loads_no_model_or_plot():
    loaded = loaded_by("import clusteralign as ca; ca.read_matrix, ca.read_mutations, ca.read_clinical, ca.datasets")
    assert "pandas" in loaded
    assert loaded.isdisjoint({"torch", "umap", "sklearn", "matplotlib", "lifelines"})


def test_every_public_name_loads():
    assert all(getattr(ca, name) is not None for name in ca.__all__)
    with pytest.raises(AttributeError, match="no attribute 'cluster_atac'"):
        ca.cluster_atac  # noqa: B018
