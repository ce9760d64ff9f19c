"""A concept's summary: a graph of relations, and a few cited sentences.

After Shang, Li, Lin and Yang 2011, doi:10.1371/journal.pone.0023862. Their BM25 favours sentences that
repeat a relation's words; ours are scored for being general and plain, and for covering every aspect.
"""

from collections.abc import Hashable, Mapping
from threading import Lock

from cachetools import LRUCache, cached
from msgspec import Struct

from facetry.errors import InputError
from facetry.models.families import get_family
from facetry.parameters import MAX_QUOTED_LENGTH, decode_parameters
from indexer.catalog.queries import get_object_entries
from indexer.catalog.reader import Catalog, Paper
from portal.features.concept import resolve_object_key
from portal.features.summary.aspects import ASPECTS, OTHER_ASPECT, AspectClassifier
from portal.features.summary.disagreements import Disagreement, find_disagreements
from portal.features.summary.relation_graph import (
    RelationEdge,
    StatementEdges,
    add_quoted_edges,
    fetch_neighbour_edges,
    find_generic_keys,
    select_core_edges,
    select_expansion_edges,
)
from portal.features.summary.relation_queries import fetch_concept_relations, fetch_sentence_texts
from portal.features.summary.sentence_selection import build_candidates, limit_candidates, select_sentences
from portal.search.plan import SearchPlan
from portal.search.state import MAX_QUERY_LENGTH, Search
from portal.text.aspect_labels import Aspects, format_aspects
from portal.text.relation_labels import join_phrase
from portal.text.sentence_statements import extract_sentence_statements
from portal.text.subterms import are_terms_disjoint
from solr_config.field_values import OBJECT_MARKER, SUBJECT_MARKER, Triple, build_prefix, decode_row_id

DEFAULT_SUMMARY_LENGTH, MAX_SUMMARY_LENGTH = 8, 30  # sentences
MAX_RELATIONS_PER_SENTENCE = 3
MIN_EVIDENCE_PAPER_COUNT, MAX_INEXPENSIVE_PAPER_COUNT = 5, 50
URL_PARAMETERS = ("concept", "length", "viewpoint")

_cache: LRUCache[Hashable, Summary] = LRUCache(256)


class SummaryRequest(Struct, frozen=True):
    """The concept to summarise, and the options of its summary."""

    concept: str = ""  # a key, name, synonym or id
    length: int = DEFAULT_SUMMARY_LENGTH
    viewpoint: str = ""  # one of ASPECTS
    # The method's steps, which the benchmark leaves out one at a time.
    expand_graph: bool = True
    filter_generic_objects: bool = True
    penalize_redundancy: bool = True

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, str]) -> SummaryRequest:
        """Return the request in a URL's `parameters`, or raise InputError."""
        request = decode_parameters(cls, ((name, parameters.get(name, "")) for name in URL_PARAMETERS))
        if not 0 < len(request.concept) <= MAX_QUERY_LENGTH:
            raise InputError(
                f"Give `concept` a name, synonym or id of up to {MAX_QUERY_LENGTH:,} characters."
            )
        if not 1 <= request.length <= MAX_SUMMARY_LENGTH:
            raise InputError(
                f"`length` must be from 1 to {MAX_SUMMARY_LENGTH} sentences, not {request.length}."
            )
        if request.viewpoint and request.viewpoint not in ASPECTS:
            actual = request.viewpoint[:MAX_QUOTED_LENGTH]
            raise InputError(f"`viewpoint` must be one of {', '.join(ASPECTS)}, not {actual!r}.")
        return request


class SummaryRelation(Struct, frozen=True):
    """An edge of the summary's graph, or a relation that a quoted sentence supports."""

    triple: Triple  # keys, and the name of the family
    phrase: tuple[str, str, str]
    paper_count: int  # the papers that assert it
    aspect: str
    is_core: bool  # the concept is one of its ends
    is_disputed: bool  # its ends are those of one of the summary's disagreements
    search: Search  # returns the papers of `paper_count`, each with its sentence

    @property
    def label(self) -> str:
        return join_phrase(self.phrase)


class SummarySentence(Struct, frozen=True):
    """A quoted sentence, with its paper and the relations that it supports."""

    text: str
    paper: Paper
    sentence_index: int
    aspect: str
    relations: list[SummaryRelation]
    abbreviations: dict[str, str]  # used in the sentence, and defined elsewhere in its paper


class Summary(Struct, frozen=True):
    """The quoted sentences and the relation graph of one object."""

    key: str
    label: str
    paper_count: int  # papers with a relation of the object
    is_truncated: bool  # there are more relations than were fetched
    note: str  # a warning that there is little evidence, or empty
    sentences: list[SummarySentence]
    relations: list[SummaryRelation]  # the graph
    disagreements: list[Disagreement]
    title_by_aspect: dict[str, str]  # of the viewpoints on which the papers say something


def _build_cache_key(request: SummaryRequest, plan: SearchPlan) -> Hashable:
    return request, plan.search, plan.condition, plan.collection.cache_key  # a reader's list can change


@cached(_cache, key=_build_cache_key, lock=Lock())
def summarize_concept(request: SummaryRequest, plan: SearchPlan) -> Summary:
    """Return the summary of `request.concept` from what the papers of `plan` assert."""
    catalog = plan.collection.catalog
    key = resolve_object_key(request.concept, catalog)
    classifier = AspectClassifier(key, catalog)
    all_occurrences, is_truncated = fetch_concept_relations(key, plan, classifier, bool(request.viewpoint))
    occurrences = [
        occurrence for occurrence in all_occurrences if request.viewpoint in ("", occurrence.aspect)
    ]
    statements = StatementEdges(plan, [build_prefix(key)], classifier)
    graph = _build_graph(key, statements, request, plan)

    candidates = limit_candidates(build_candidates(occurrences, {edge.outer_key for edge in graph}))
    texts = fetch_sentence_texts(key, [candidate.id for candidate in candidates], plan)
    selected = select_sentences(key, candidates, texts, request.length, request.penalize_redundancy)
    papers = {paper.id: paper for paper in catalog.get_papers(candidate.paper_id for candidate in selected)}
    quotes = [
        (candidate, paper, _list_sentence_edges(key, paper, decode_row_id(candidate.id)[1], statements))
        for candidate in selected
        if (paper := papers.get(candidate.paper_id)) and not paper.record.retracted  # Solr can lag behind
    ]
    quoted_edges = [edge for _, _, edges in quotes for edge in edges]
    eligible_edges = [edge for edge in quoted_edges if edge.aspect != OTHER_ASPECT]
    all_edges = statements.list_edges(min_paper_count=1)
    eligible_edges += all_edges if request.viewpoint else []
    graph = add_quoted_edges(graph, _filter_edges(eligible_edges, request, catalog))

    has_effects = request.viewpoint in ("", "effects", "treatment")
    disagreements = find_disagreements(key, statements.table, plan, classifier) if has_effects else []
    labels = catalog.get_labels([key, *(edge.outer_key for edge in (*graph, *quoted_edges))])
    text_by_aspects = format_aspects(
        (aspects for edge in (*graph, *quoted_edges) for aspects in edge.tally.collect_aspects("asserted")),
        catalog,
    )

    def build_relations(edges: list[RelationEdge]) -> list[SummaryRelation]:
        return [
            _build_summary_relation(edge, key, labels, text_by_aspects, plan.search, disagreements)
            for edge in edges
        ]

    sentences = [
        SummarySentence(
            texts[candidate.id].text,
            paper,
            decode_row_id(candidate.id)[1],
            candidate.aspect,
            build_relations(edges),
            _find_undefined_abbreviations(texts[candidate.id].text, paper),
        )
        for candidate, paper, edges in quotes
    ]
    aspects = {request.viewpoint, *(occurrence.aspect for occurrence in all_occurrences)}
    aspects |= {edge.aspect for edge in all_edges}
    paper_count = len({occurrence.paper_id for occurrence in occurrences})
    return Summary(
        key,
        labels[key],
        paper_count,
        is_truncated,
        _format_evidence_note(paper_count, len(sentences), request),
        sentences,
        sorted(build_relations(graph), key=lambda relation: (not relation.is_core, -relation.paper_count)),
        disagreements,
        {aspect: classifier.get_title(aspect) for aspect in ASPECTS if aspect in aspects},
    )


def is_summary_inexpensive(request: SummaryRequest, plan: SearchPlan) -> bool:
    """Return True if the summary is cached, or its concept has so few papers that it is fast to compute."""
    paper_count = plan.collection.catalog.get_paper_counts([request.concept]).get(request.concept, 0)
    return paper_count <= MAX_INEXPENSIVE_PAPER_COUNT or _build_cache_key(request, plan) in _cache


def _build_graph(
    key: str, statements: StatementEdges, request: SummaryRequest, plan: SearchPlan
) -> list[RelationEdge]:
    """Return the edges that several papers assert: those of the object `key`, then its neighbours'."""
    catalog = plan.collection.catalog
    eligible_edges = _filter_edges(statements.list_edges(), request, catalog)
    entries = get_object_entries(catalog, (edge.outer_key for edge in eligible_edges))
    core_edges = select_core_edges(
        eligible_edges, {outer_key for outer_key, entry in entries.items() if entry.is_concept}
    )
    if request.viewpoint or not request.expand_graph:
        return core_edges
    concept_plan = plan.with_search(plan.search.with_required("paperTerm", key))
    neighbour_edges = _filter_edges(fetch_neighbour_edges(core_edges, concept_plan), request, catalog)
    return [*core_edges, *select_expansion_edges(neighbour_edges, core_edges)]


def _filter_edges(edges: list[RelationEdge], request: SummaryRequest, catalog: Catalog) -> list[RelationEdge]:
    """Return the `edges` of the viewpoint of `request` whose outer object is not generic."""
    edges = [edge for edge in edges if request.viewpoint in ("", edge.aspect)]
    outer_keys = {edge.outer_key for edge in edges}
    generic_keys = find_generic_keys(outer_keys, catalog) if request.filter_generic_objects else ()
    return [edge for edge in edges if edge.outer_key not in generic_keys]


def _list_sentence_edges(
    key: str, paper: Paper, sentence_index: int, statements: StatementEdges
) -> list[RelationEdge]:
    """Return the statements on the object `key` that one sentence of `paper` asserts, without overlaps."""
    edges: list[RelationEdge] = []
    for statement in extract_sentence_statements(paper.annotation, sentence_index):
        is_subject = key in statement.subjects
        if statement.assertion != "asserted" or not (is_subject or key in statement.objects):
            continue
        marker = SUBJECT_MARKER if is_subject or get_family(statement.family).is_symmetric else OBJECT_MARKER
        for answer in statement.objects if is_subject else statement.subjects:
            edge = statements.get_edge((key, marker, statement.family, answer))
            if edge and all(are_terms_disjoint(answer, other.outer_key) for other in edges):
                edges.append(edge)
                break
    return sorted(edges, key=lambda edge: -edge.support)[:MAX_RELATIONS_PER_SENTENCE]


def _build_summary_relation(
    edge: RelationEdge,
    key: str,
    labels: Mapping[str, str],
    text_by_aspects: Mapping[Aspects, str],
    search: Search,
    disagreements: list[Disagreement],
) -> SummaryRelation:
    """Return `edge` with its label, and `search` narrowed to the papers that it counts."""
    statement, is_core = edge.tally.build_filter("asserted"), edge.inner_key == key
    search = search.replace(view="papers")
    if not is_core:
        search = search.with_required("paperTerm", key)
    subject_aspect, object_aspect = (
        "" if aspects.includes_argument else text_by_aspects[aspects]
        for aspects in edge.tally.collect_aspects("asserted")
    )
    return SummaryRelation(
        Triple(statement.subject, statement.families[0], statement.object),
        (
            labels[statement.subject] + subject_aspect,
            statement.verb,
            labels[statement.object] + object_aspect,
        ),
        edge.tally.paper_counts["asserted"],
        edge.aspect,
        is_core,
        any(disagreement.keys == {edge.inner_key, edge.outer_key} for disagreement in disagreements),
        search.with_required(statement.facet_name, statement.value),
    )


def _find_undefined_abbreviations(text: str, paper: Paper) -> dict[str, str]:
    """Return the long form of each abbreviation that `text` uses and that `paper` defines elsewhere."""
    labels = {knowledge_object.key: knowledge_object.label for knowledge_object in paper.annotation.objects}
    words = {word.strip(".,;:()").removesuffix("s") for word in text.replace("-", " ").split()}
    return {
        abbreviation: labels[key]
        for abbreviation, key in paper.annotation.abbreviations.items()
        if abbreviation.removesuffix("s") in words
        and f"({abbreviation.removesuffix('s')}" not in text
        and labels.get(key, abbreviation) != abbreviation
    }


def _format_evidence_note(paper_count: int, sentence_count: int, request: SummaryRequest) -> str:
    """Return a note for the reader if there is little evidence, and "" otherwise."""
    scope = " from this viewpoint" if request.viewpoint else ""
    if not paper_count:
        return f"None of these papers states anything about it{scope}."
    if paper_count < MIN_EVIDENCE_PAPER_COUNT:
        subject_phrase = "one paper states" if paper_count == 1 else f"{paper_count} papers state"
        return f"There is little evidence: only {subject_phrase} anything about it{scope}."
    if sentence_count < request.length:
        quantifier = "no further" if sentence_count else "no"
        return f"There is little evidence{scope}: {quantifier} sentence is general enough to quote."
    return ""
