"""The fields of the query language, and the PubMed tags and Ovid codes that stand for them."""

from solr_config.field_values import MOVE_GROUPS

# The fields that hold text. `keyword` is `authorKeyword` and `headingWord` together.
TEXT_FIELD_NAMES = ("title", "abstract", "keyword", "authorKeyword", "headingWord", *MOVE_GROUPS)
# The values of `moveType` in the sentence core that a text field is restricted to.
MOVES_BY_FIELD = {**MOVE_GROUPS, "title": ("title",)}
FIELD_BY_PREFIX = {
    **{name.lower(): name for name in TEXT_FIELD_NAMES},
    **{f"{name}s": name for name in ("objective", "method", "result", "conclusion", "keyword", "author")},
    **{name.lower(): name for name in ("author", "firstAuthor", "lastAuthor", "journal", "concept")},
    **{name: name for name in ("year", "heading", "type", "id", "language", "facet")},
    **{"date": "year", "mesh": "heading", "doi": "id", "pmid": "id", "arxiv": "id"},
}

_TITLE_AND_ABSTRACT = ("title", "abstract")
ALL_TEXT_FIELDS = (*_TITLE_AND_ABSTRACT, "keyword")


def _index_by_name(fields_by_names: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """Return `fields_by_names` with one entry for each of the comma-separated names of a key."""
    return {name: fields for names, fields in fields_by_names.items() for name in names.split(", ")}


# PubMed explodes headings and publication types unless the tag ends in ":noexp".
FIELDS_BY_PUBMED_TAG = _index_by_name(
    {
        "ti, title": ("title",),
        "ab, abstract": ("abstract",),
        "tiab, title/abstract": (*_TITLE_AND_ABSTRACT, "authorKeyword"),
        "ot, other term": ("authorKeyword",),
        "tw, text word, text words": ALL_TEXT_FIELDS,
        "all, all fields": (*ALL_TEXT_FIELDS, "journal"),
        "mh, mesh, mesh term, mesh terms, mesh heading": ("heading",),
        "majr, mesh major topic": ("majorHeading",),
        "sh, subheading, mesh subheading": ("subheading",),
        "pt, ptyp, publication type": ("type",),
        "nm, supplementary concept, substance name, pa, pharmacological action": ("concept",),
        "au, author, fau, full author name, cn, corporate author, author - corporate": ("author",),
        "1au, author - first, first author name": ("firstAuthor",),
        "lastau, author - last": ("lastAuthor",),
        "ta, jour, journal": ("journal",),
        "dp, pdat, date - publication, publication date": ("year",),
        "la, lang, language": ("language",),
        "pmid, uid, doi, aid, lid": ("id",),
        "sb, subset, filter": ("limit",),
    }
)
EXPLODED_FIELDS = ("heading", "majorHeading", "type")
NO_EXPLOSION_SUFFIX = ":noexp"

FIELDS_BY_OVID_CODE = _index_by_name(
    {
        "ti, ot": ("title",),  # the original title of a translated paper is not kept apart
        "ab": ("abstract",),
        "tw": _TITLE_AND_ABSTRACT,
        "kf, kw": ("authorKeyword",),
        "hw, nm": ("headingWord",),
        "mp": ALL_TEXT_FIELDS,
        "af": (*ALL_TEXT_FIELDS, "journal"),
        "sh, de": ("heading:noexp",),
        "fs, xs": ("subheading",),
        "pt": ("type:noexp",),
        "au, fa": ("author",),
        "jn, jw, so": ("journal",),
        "yr, dp": ("year",),
        "lg, la": ("language",),
        "ui, do": ("id",),
    }
)

# NLM's abbreviations of the MeSH subheadings.
SUBHEADING_BY_CODE = dict(
    entry.strip().split(" ", 1)
    for entry in """aa analogs and derivatives; ab abnormalities; ad administration and dosage;
    ae adverse effects; ag agonists; ah anatomy and histology; ai antagonists and inhibitors; an analysis;
    bi biosynthesis; bl blood; bs blood supply; cf cerebrospinal fluid; ch chemistry; ci chemically induced;
    cl classification; cn congenital; co complications; cs chemical synthesis; ct contraindications;
    cy cytology; de drug effects; df deficiency; dg diagnostic imaging; dh diet therapy; di diagnosis;
    dt drug therapy; ec economics; ed education; eh ethnology; em embryology; en enzymology;
    ep epidemiology; es ethics; et etiology; gd growth and development; ge genetics; hi history;
    im immunology; in injuries; ip isolation and purification; ir innervation; is instrumentation;
    lj legislation and jurisprudence; me metabolism; mi microbiology; mo mortality; mt methods; nu nursing;
    og organization and administration; pa pathology; pc prevention and control; pd pharmacology;
    ph physiology; pk pharmacokinetics; po poisoning; pp physiopathology; ps parasitology; px psychology;
    py pathogenicity; re radiation effects; rh rehabilitation; rt radiotherapy; sc secondary;
    sd supply and distribution; sn statistics and numerical data; st standards; su surgery; td trends;
    th therapy; tm transmission; to toxicity; tr transplantation; tu therapeutic use; ul ultrastructure;
    ur urine; ve veterinary; vi virology""".split(";")  # noqa: SIM905
)
