"""Find tumour subtypes, and learn how far to trust them.

Every name loads on first use, so `import clusteralign` is instant. This file is written by hand;
the other modules are exported from the notebooks in nbs/.
"""

from importlib import import_module
from typing import Any

_SUBMODULES = ["baselines", "datasets", "plots", "simulate"]
_NAMES_BY_MODULE = {
    "core.intake": ["InputError", "InputWarning", "intake"],
    "io.matrix": ["read_matrix"],
    "io.mutations": ["read_mutations"],
    "io.copy_number": ["read_copy_number"],
    "io.clinical": ["read_clinical"],
    "io.anndata": ["annotate_anndata"],
    "markers.effects": ["feature_effects"],
    "markers.pathways": ["pathways"],
    "markers.ranking": ["find_markers"],
    "markers.loci": ["annotate_peaks"],
    "markers.peak_links": ["link_peaks"],
    "markers.regions": ["region_enrichment"],
    "markers.gene_sets": ["read_gmt", "gene_set_enrichment"],
    "io.genome": ["locate_peaks", "read_peak_links", "write_bed"],
    "markers.mutation_patterns": ["enriched_genes", "cooccurrence"],
    "survival.logrank": ["logrank", "pairwise_logrank"],
    "survival.search": ["logrank_best"],
    "survival.curves": ["kaplan_meier", "survival_summary"],
    "survival.cox": ["hazard_ratios", "proportional_hazards"],
    "survival.added_value": ["added_value"],
    "markers.clinical": ["clinical_enrichment", "table_one"],
    "validation.structure": ["stability", "structure_test"],
    "validation.audit": ["audit"],
    "validation.compare": ["compare"],
    "report.study": ["analyze"],
    "models.cluster_atac": ["ClusterATAC"],
    "validation.loading": ["load"],
    "validation.selection": ["signature"],
    "report.validation": ["validate"],
    "models.cancer_align": ["CancerAlign"],
    "markers.genes": ["rank_genes", "chi_squared_genes", "gene_auroc", "gene_roc", "novel_genes"],
    "validation.transfer": ["fit_targets", "transfer_scores", "transfer_labels", "rank_routes"],
}
_HOME = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = [*_HOME, *_SUBMODULES]


def __getattr__(name: str) -> Any:
    if name in _HOME:
        return getattr(import_module(f".{_HOME[name]}", __name__), name)
    if name in _SUBMODULES:
        return import_module(f".{name}", __name__)
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
