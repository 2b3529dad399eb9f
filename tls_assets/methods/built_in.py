"""The strategies that ship with the package, by the section of an experiment that chooses among them."""

from tls_assets.methods.classical.chieu2004 import Chieu2004
from tls_assets.methods.classical.clust import Clust
from tls_assets.methods.classical.datewise import Datewise
from tls_assets.methods.classical.day_summaries import ExtractiveSummaries, Verbatim
from tls_assets.methods.classical.martschat2018 import Martschat2018
from tls_assets.methods.classical.text_oracle import TextOracle
from tls_assets.methods.classical.tf_idf import TermCounts
from tls_assets.methods.classical.tran2013 import Tran2013
from tls_assets.methods.common.encoder import Encoder
from tls_assets.methods.common.registered_files import Files
from tls_assets.methods.common.selection import Top
from tls_assets.methods.common.sentences import Sentences
from tls_assets.methods.editorial.cascade import Cascade
from tls_assets.methods.editorial.choosing import Days, Extracted
from tls_assets.methods.editorial.pool import Pool
from tls_assets.methods.editorial.words import Words
from tls_assets.methods.fs_llm_tls.abstracts import Abstract
from tls_assets.methods.fs_llm_tls.argument_snippets import ArgumentSnippets
from tls_assets.methods.fs_llm_tls.event_clustering import Hdbscan
from tls_assets.methods.fs_llm_tls.hybrid_selection import HybridSelection
from tls_assets.methods.llm_tls.event_lines import EventLines
from tls_assets.methods.llm_tls.pair_checks import PairChecks
from tls_assets.methods.llm_tls.textrank import TextRank
from tls_assets.methods.strategy import Strategy


def _by_name(*kinds: type[Strategy]) -> dict[str, type[Strategy]]:
    return {kind.model_fields["strategy"].default: kind for kind in kinds}


BUILT_IN = {
    "snippets": _by_name(ArgumentSnippets, EventLines, Sentences),
    "embeddings": _by_name(Encoder, TermCounts, Words),
    "clusters": _by_name(Hdbscan, PairChecks, Datewise, Clust, Martschat2018, Chieu2004, Pool),
    "milestones": _by_name(Abstract, TextRank, ExtractiveSummaries, Tran2013, TextOracle, Verbatim, Extracted, Cascade),
    "selection": _by_name(HybridSelection, Top, Days, Files),
}
"""The first of each is FS-LLM-TLS's, and the section's default."""
