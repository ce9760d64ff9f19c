"""The six tools. Their docstrings and parameter descriptions are what an assistant reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from facetry.errors import InputError
from facetry.models.annotation import Assertion
from facetry.parameters import encode_options, encode_parameters
from portal.features.answers import answer_question
from portal.features.findings.service import CAVEAT, FindingsRequest, report_findings
from portal.features.findings.stated_effects import Finding
from portal.features.passages.service import PassageHit, PassageOptions, search_passages
from portal.features.quantities.service import QuantityRequest, select_values
from portal.mcp.answers import AnswerBuilder, describe_page, select_page
from portal.mcp.context import ToolContext, parse_search
from portal.mcp.statements import describe_statements
from portal.render.json.findings import serialize_paper_finding
from portal.render.json.search import Json
from portal.search.executor import execute_search
from portal.search.facets.registry import FACETS, get_facet
from portal.search.plan import SearchPlan
from portal.search.state import Search

PAGE_SIZE = 10
PASSAGE_PAGE_SIZE, MAX_RANKED_PASSAGES = 5, 50
SENTENCE_PAGE_SIZE = 30
MAX_LISTED_NAMES = 15  # of a paper's authors, and of its subjects
MAX_FACETS, MAX_FACET_VALUES = 8, 8
DEFAULT_FACETS = ("grammatical", "paperTerm", "study", "topCategory")

CollectionName = Annotated[str, Field(description="The collection. Empty for the server's default.")]
Page = Annotated[int, Field(ge=1, description="The page; `nextPage` of an answer gives the next.")]
Scope = Annotated[
    str, Field(description="Only papers that match this query, in the syntax of search_papers.")
]
Filters = Annotated[
    Sequence[str],
    Field(description="FACET:VALUE filters that must all hold: a `filter` from an answer, or year:2020-."),
]


@dataclass(frozen=True)
class PortalTools:
    """Each public method is a tool, and returns JSON text."""

    context: ToolContext

    def search_papers(
        self,
        query: Annotated[
            str,
            Field(
                description='Words, concepts or a question; "phrases", AND, OR, NOT, author:NAME, Tc > 50 K.'
            ),
        ] = "",
        filters: Filters = (),
        facets: Annotated[
            Sequence[str],
            Field(max_length=MAX_FACETS, description=f"To count on page 1: {', '.join(FACETS)}."),
        ] = DEFAULT_FACETS,
        sort: Literal["relevance", "newest", "oldest"] = "relevance",
        page: Page = 1,
        collection: CollectionName = "",
    ) -> str:
        """Find papers, each with its best sentence. Facets count what the whole result says and is about.

        `related` papers match only a part of the query, and are in no count. A question also gets `answers`.
        Pass a facet value's `filter` to any tool to keep exactly the papers that it counts.
        """

        def describe_result(plan: SearchPlan, builder: AnswerBuilder) -> Json:
            facet_names = [get_facet(name).name for name in dict.fromkeys(facets)] if page == 1 else []
            results = execute_search(plan, facet_names, MAX_FACET_VALUES)
            answered = answer_question(plan) if page == 1 else None
            return describe_page(results.total, page, PAGE_SIZE, plan.search.max_page) | {
                "papers": [builder.cite_sentence(hit.paper, hit.sentence_index) for hit in results.hits],
                "related": [
                    builder.cite_sentence(hit.paper, hit.sentence_index) for hit in results.related_hits
                ],
                "answers": [
                    {
                        "answer": answer.label,
                        "papers": {count.assertion: count.paper_count for count in answer.assertions},
                    }
                    | builder.cite_sentence(answer.hit.paper, answer.hit.sentence_index)
                    for answer in (answered.answers[:PAGE_SIZE] if answered else ())
                ],
                "facets": {
                    name: [
                        {"label": value.label, "count": value.count, "filter": f"{value.facet}:{value.value}"}
                        for value in values[:MAX_FACET_VALUES]
                    ]
                    for name, values in results.facets.items()
                },
                "understood": [
                    {"words": term.text, "as": term.sense.label}
                    for term in plan.analyzed_query.terms[:PAGE_SIZE]
                ],
                "notices": answered.notices if answered else [],
                "url": _build_page_url(builder, "search", plan.search),
            }

        search = parse_search(query, filters, sort=sort, page=page, limit=PAGE_SIZE)
        return self.context.build_answer(collection, search, describe_result)

    def get_paper(
        self,
        id: Annotated[str, Field(description="An `id` from another answer, a DOI, a PMID or an arXiv id.")],
        page: Page = 1,
        collection: CollectionName = "",
    ) -> str:
        """Get one paper's record, and the sentences of its abstract with their roles, such as result."""

        def describe_result(plan: SearchPlan, builder: AnswerBuilder) -> Json:
            paper = plan.collection.get_paper(id)
            record, export_sentence = paper.record, plan.collection.permissions.export_sentence
            sentences = [
                {"order": index, "move": sentence.move, "sentence": export_sentence(sentence.text)}
                for index, sentence in enumerate(paper.annotation.sentences[1:], 1)
            ]
            return builder.cite_paper(paper) | {
                "authors": [author.name for author in record.authors[:MAX_LISTED_NAMES]],
                "authorCount": len(record.authors),
                "journal": record.journal or None,
                "date": record.date or None,
                "study": paper.study.label or None,
                "subjects": record.subjects[:MAX_LISTED_NAMES],
                "amendments": [
                    {"kind": notice.kind, "citation": notice.citation} for notice in record.amendments
                ],
                "hasFullText": bool(paper.paragraph_count),
                **describe_page(len(sentences), page, SENTENCE_PAGE_SIZE),
                "sentences": select_page(sentences, page, SENTENCE_PAGE_SIZE),
            }

        return self.context.build_answer(collection, Search(), describe_result)

    def list_statements(
        self,
        concept: Annotated[str, Field(description="A concept or term, such as aspirin or dark matter.")],
        relation: Annotated[str, Field(description="Only this relation, such as treats or causes.")] = "",
        assertion: Assertion = "asserted",
        query: Scope = "",
        filters: Filters = (),
        page: Page = 1,
        collection: CollectionName = "",
    ) -> str:
        """List what papers state about a concept (what it treats, what causes it), the most stated first.

        Each statement has the numbers of papers that assert, hedge, only investigate or negate it, and one
        source sentence. Pass its `filter` to search_papers for all its papers.
        """

        def describe_result(plan: SearchPlan, builder: AnswerBuilder) -> Json:
            return describe_statements(plan, builder, concept, relation, assertion, page, PAGE_SIZE)

        return self.context.build_answer(collection, parse_search(query, filters), describe_result)

    def count_findings(
        self,
        subject: Annotated[str, Field(description="The intervention or cause, such as aspirin.")],
        object: Annotated[str, Field(description="The outcome, such as stroke.")],
        comparator: Annotated[
            str, Field(description="What the subject is compared with, if it matters.")
        ] = "",
        finding: Annotated[
            Finding | None, Field(description="List only the papers with this finding.")
        ] = None,
        query: Scope = "",
        filters: Filters = (),
        page: Page = 1,
        collection: CollectionName = "",
    ) -> str:
        """Count the papers that report an increase, a decrease or no effect of a subject on an outcome.

        Each paper is listed with the sentence that says so. Counts of papers are no meta-analysis.
        """
        options = {"subject": subject, "object": object, "comparator": comparator, "finding": finding}
        request = FindingsRequest.from_parameters(encode_options(options))

        def describe_result(plan: SearchPlan, builder: AnswerBuilder) -> Json:
            report = report_findings(request, plan)
            papers = [
                builder.cite_sentence(row.paper, row.sentences[0].sentence_index if row.sentences else None)
                | {key: serialized[key] for key in ("finding", "sentence", "study", "size", "partial")}
                for row in report.rows
                for serialized in [serialize_paper_finding(row, plan)]
            ]
            return describe_page(report.total, page, PAGE_SIZE) | {
                "counts": report.counts,
                "papers": papers,
                "notices": [*report.notices, CAVEAT],
                "url": _build_page_url(builder, "findings", plan.search, encode_parameters(request)),
            }

        search = parse_search(query, filters, page=page, limit=PAGE_SIZE)
        return self.context.build_answer(collection, search, describe_result)

    def list_quantities(
        self,
        property: Annotated[str, Field(description="A name or symbol, such as critical temperature or H0.")],
        min: float | None = None,
        max: float | None = None,
        unit: Annotated[str, Field(description="The unit of min, max and the answer, such as K.")] = "",
        order: Literal["newest", "highest", "lowest"] = "newest",
        query: Scope = "",
        filters: Filters = (),
        page: Page = 1,
        collection: CollectionName = "",
    ) -> str:
        """List the values that abstracts report for a property, converted to one unit, with their sentences.

        An uncertainty, a range or a bound sets `low` and `high`.
        """
        options = encode_options({"property": property, "min": min, "max": max, "unit": unit, "list": order})
        request = QuantityRequest.from_parameters(
            [*options, *encode_options({"page": page, "limit": PAGE_SIZE})]
        )

        def describe_result(plan: SearchPlan, builder: AnswerBuilder) -> Json:
            selection = select_values(plan, request)
            values = [
                {"value": value.value, "low": value.low, "high": value.high, "text": value.text}
                | {"property": value.property, "entity": value.entity or None}
                | builder.cite_sentence(paper, value.sentence_index)
                for value, paper in selection.fetch_page(request)
            ]
            return describe_page(selection.total, page, PAGE_SIZE) | {
                "property": selection.interval.name,
                "unit": selection.interval.unit,
                "paperCount": selection.paper_count,
                "values": values,
                "otherUnits": [
                    {"unit": unit or "1", "total": total} for unit, total in selection.other_units
                ],
                "url": _build_page_url(
                    builder, "quantities", plan.search, [pair for pair in options if pair[1]]
                ),
            }

        return self.context.build_answer(collection, parse_search(query, filters), describe_result)

    def search_passages(
        self,
        question: Annotated[
            str, Field(description="A question or a claim in plain words, without operators.")
        ],
        filters: Filters = (),
        page: Page = 1,
        collection: CollectionName = "",
    ) -> str:
        """Find the paragraphs of abstracts and full texts that best answer a question."""

        def describe_result(plan: SearchPlan, builder: AnswerBuilder) -> Json:
            if not plan.search.q:
                raise InputError("`question` is empty.")
            results = search_passages(plan, PassageOptions(), self.context.settings.cache, is_export=True)
            hits = results.hits
            page_hits = select_page(hits, page, PASSAGE_PAGE_SIZE)
            notices = {
                f"Only the best {MAX_RANKED_PASSAGES} passages are ranked.": len(hits) == MAX_RANKED_PASSAGES,
                "A `text` that is null is licensed, and withheld.": any(hit.is_withheld for hit in page_hits),
            }
            return describe_page(len(hits), page, PASSAGE_PAGE_SIZE) | {
                "passages": [_describe_passage(hit, builder) for hit in page_hits],
                "notices": [*results.notices, *(notice for notice, applies in notices.items() if applies)],
                "url": _build_page_url(builder, "passages", plan.search),
            }

        search = parse_search(question, filters, limit=MAX_RANKED_PASSAGES)
        return self.context.build_answer(collection, search, describe_result)


def _describe_passage(hit: PassageHit, builder: AnswerBuilder) -> Json:
    """Return the citation of the paper of `hit`, with the location and the text of its passage."""
    text = None if hit.is_withheld else hit.excerpt.text or hit.paper.title
    return builder.cite_paper(hit.paper) | {
        "section": hit.section,
        "pageInPaper": hit.passage.page,
        "text": text,
    }


def _build_page_url(
    builder: AnswerBuilder, page: str, search: Search, parameters: Sequence[tuple[str, str]] = ()
) -> str:
    """Return the URL at which a person sees the first page of the same result."""
    return builder.build_url(page, [*parameters, *search.replace(limit=Search().limit).to_parameters()])
