"""Figures. Each takes frames, draws on `ax` or on a new figure that fits its labels, and returns the axes.

This file is written by hand; the modules beside it are exported from nbs/plots/.
"""

from .cohorts import accuracy_curve, shares
from .diagnostics import k_choice, losses, null_test, stability
from .enrichment import pathways
from .heatmaps import consensus, heatmap, marker_heatmap, residence, similarity, transfer_map, variation_of_information
from .hierarchy import consensus_by_k, gaps, tree
from .mutations import oncoplot, roc, source_scores
from .scatter import alignment, coordinates, embedding, tsne, umap
from .style import palette, save
from .survival import forest, kaplan_meier, methods

__all__ = [
    "alignment", "consensus", "coordinates", "embedding", "forest", "heatmap", "k_choice", "kaplan_meier", "losses",
    "marker_heatmap", "methods", "null_test", "oncoplot", "palette", "residence", "roc", "save", "similarity",
    "source_scores", "stability", "transfer_map", "tsne", "umap", "variation_of_information", "consensus_by_k",
    "pathways", "tree", "gaps", "accuracy_curve", "shares",
]
