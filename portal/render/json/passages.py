"""A passage search as JSON."""

from indexer.catalog.reader import Catalog
from portal.features.passages.service import PassageHit, PassageResults
from portal.render.json.search import Json


def serialize_passage_results(results: PassageResults, catalog: Catalog) -> Json:
    """Return the JSON of the passages, the query expansion and the concept graph in `results`."""
    expansion, labels = results.ranking.expansion, results.labels
    concepts = {key: concept for key in expansion.concepts if (concept := catalog.get_concept(key))}
    return {
        "passages": [_serialize_hit(hit) for hit in results.hits],
        "notices": results.notices,
        "expansion": [
            {"key": key, "label": labels[key], "concept": concept.iri} for key, concept in concepts.items()
        ],
        "feedback": results.ranking.added_words,
        "structure": {
            "nodes": [
                {
                    "key": key,
                    "label": labels[key],
                    "pageRank": round(rank, 4),
                    "role": get_node_role(key, results),
                }
                for key, rank in expansion.concept_graph.page_ranks.items()
            ],
            "links": [
                {"source": source, "target": target, "association": round(weight, 3)}
                for source, target, weight in expansion.concept_graph.edges
            ],
        },
        "embeddings": results.ranking.has_dense_scores,
    }


def get_node_role(key: str, results: PassageResults) -> str:
    """Return the role of the object `key`: "asked" in the query, "added" by expansion, or "other"."""
    expansion = results.ranking.expansion
    if key in expansion.concept_graph.query_keys:
        return "asked"
    return "added" if key in expansion.concepts else "other"


def _serialize_hit(hit: PassageHit) -> Json:
    """Return the JSON of `hit`. Its `text` is null if withheld, and the title if there is no abstract."""
    return {
        "paperId": hit.paper.id,
        "title": hit.paper.title,
        "year": hit.paper.record.year,
        "retracted": hit.paper.record.retracted,
        "number": hit.passage.number,
        "section": hit.section,
        "page": hit.page,
        "text": None if hit.is_withheld else hit.excerpt.text or hit.paper.title,
        "marks": hit.excerpt.highlights if hit.excerpt.text or hit.is_withheld else hit.title_highlights,
        "withheld": hit.is_withheld,
        "score": round(hit.score, 4),
    }
