"""Checking whether a collection's ontologies cover its papers, and recommending one that would."""

import re
from collections import Counter
from collections.abc import Sequence

from indexer.catalog.queries import sample_papers
from indexer.catalog.reader import Paper, open_live_catalog
from indexer.store.store import Store
from indexer.store.vocabularies import list_vocabularies

SAMPLE_SIZE = 300  # papers
# Coverage is the share of the papers' objects that are concepts. The share of papers with a link is no
# measure: any large ontology links a word or two in most papers of another field.
MIN_COVERAGE = 0.05
MIN_COVERAGE_WITH_ALTERNATIVE = 0.08  # applies if a more suitable ontology can be recommended
MIN_FIELD_SHARE = 0.25  # of the papers, for a field's ontology to be recommended
MIN_CUE_COUNT = 2  # distinct cues in a paper, to assign it to a field
# Ontology name -> (its field, word prefixes and subject codes that are rare outside that field).
FIELD_BY_ONTOLOGY = {
    "mesh": (
        "medicine or biology",
        "patient clinic diseas therap treatment diagnos symptom syndrome hospital health medic surg "
        "drug dose placebo cohort trial cancer tumo infect immun inflamm protein genes genet genom "
        "enzym receptor cellul cells tissue blood serum mice rats bacteri virus viral dna rna metabol nurs "
        "mortality chronic acute women children cardi pulmon renal hepat brain pregnan q-bio",
    ),
    "uat": (
        "astronomy",
        "astro galax galact stellar stars telescop cosmo redshift planet exoplanet supernova nebula solar "
        "pulsar quasar accret luminosit interstellar photometr universe comet",
    ),
    "physh": (
        "physics",
        "quantum qubit hamiltonian lagrangian boson fermion quark gluon hadron meson nucleon lepton collider "
        "photon phonon electron spin lattice superconduct magnet laser optical gauge relativi spacetime "
        "topologic symmetr scatter entangle turbulen cond-mat hep- nucl- quant-ph gr-qc physics",
    ),
}
_CUE_PATTERN_BY_ONTOLOGY = {
    name: re.compile(rf"\b({'|'.join(cues.split())})") for name, (_, cues) in FIELD_BY_ONTOLOGY.items()
}


def check_ontology_coverage(store: Store) -> str:
    """Return a warning if too few terms in a sample of the published papers are linked, and else ""."""
    if not store.generation:
        return ""
    with open_live_catalog(store) as catalog:
        papers = [paper for paper in sample_papers(catalog, SAMPLE_SIZE) if paper.annotation.is_english]
    ontology_names = [vocabulary.name for vocabulary in list_vocabularies(store)]
    return format_coverage_warning(papers, ontology_names, store.name)


def format_coverage_warning(
    papers: Sequence[Paper], ontology_names: Sequence[str], collection_name: str
) -> str:
    """Return a warning with a recommended command if `papers` have low coverage, and else ""."""
    link_flags = [
        [bool(term.concept_iri) for term in paper.annotation.objects if not term.is_auxiliary]
        for paper in papers
    ]
    if not any(link_flags):
        return ""
    coverage = sum(map(sum, link_flags)) / sum(map(len, link_flags))
    missing_names = [
        name for name in suggest_ontologies(papers) if not any(name in loaded for loaded in ontology_names)
    ]
    if coverage >= (MIN_COVERAGE_WITH_ALTERNATIVE if missing_names else MIN_COVERAGE):
        return ""
    linked_paper_share = sum(map(any, link_flags)) / len(papers)
    loaded_names = ", ".join(ontology_names) or "no ontology"
    warning = (
        f"Few papers ({linked_paper_share:.0%}) link to any concept with {loaded_names}."
        if linked_paper_share < 0.5
        else f"Few terms link to a concept with {loaded_names}: only {coverage:.0%} of the papers' terms."
    )
    command = f"facetry ontology add {' '.join(missing_names) or 'FILE'} -c {collection_name}"
    if not missing_names:
        return f"{warning} Add a thesaurus of their field: {command}"
    fields = " and ".join(FIELD_BY_ONTOLOGY[name][0] for name in missing_names)
    return f"{warning} The papers appear to be in {fields}, so try: {command}"


def suggest_ontologies(papers: Sequence[Paper]) -> list[str]:
    """Return the names of the ontologies that suit at least `MIN_FIELD_SHARE` of `papers`, best first."""
    votes = Counter(map(_guess_ontology, papers))
    return [name for name, count in votes.most_common() if name and count >= MIN_FIELD_SHARE * len(papers)]


def _guess_ontology(paper: Paper) -> str:
    """Return the name of the ontology whose field has the most cues in `paper`, or "" if it has too few."""
    record = paper.record
    text = " ".join([record.title, record.abstract, record.journal, *record.subjects]).lower()
    cue_counts = {name: len(set(pattern.findall(text))) for name, pattern in _CUE_PATTERN_BY_ONTOLOGY.items()}
    cue_counts["mesh"] += bool(record.pmid)
    best_name = max(cue_counts, key=cue_counts.__getitem__)
    return best_name if cue_counts[best_name] >= MIN_CUE_COUNT else ""
