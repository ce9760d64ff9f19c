"""Tests of the JATS reader."""

import io

import pytest

from facetry.errors import InputError
from facetry.models.record import Author, Paragraph, Rejection
from indexer.sources.formats.xml import jats

TITLE = "<title-group><article-title>Cracks</article-title></title-group>"


def make_article(metadata=TITLE, body="", attributes=""):
    journal = "<journal-meta><journal-title>Sample Letters</journal-title></journal-meta>"
    front = f"<front>{journal}<article-meta>{metadata}</article-meta></front>"
    return f"<article {attributes}>{front}{body}</article>"


def read_articles(text):
    return list(jats.read_jats(io.BytesIO(text.encode()), "a.xml"))


@pytest.mark.parametrize("namespace", ["", 'xmlns="urn:example:jats"'])
def test_metadata_is_read_in_any_namespace(namespace):
    metadata = """
    <article-id pub-id-type="doi">10.1234/ABC</article-id><article-id pub-id-type="pmc">77</article-id>
    <article-categories>
      <subj-group subj-group-type="heading"><subject>Original Paper</subject></subj-group>
      <subj-group><subject>Soft matter</subject></subj-group>
    </article-categories>
    <title-group><article-title>Cracks in <italic>thin</italic> films<xref ref-type="fn">*</xref>
      <fn><p>Funded by a grant.</p></fn></article-title><subtitle>a survey</subtitle></title-group>
    <contrib-group>
      <contrib><name><surname>Alpha</surname><given-names>A.</given-names></name></contrib>
      <contrib><collab>Sample Group<contrib-group><contrib><name><surname>Beta</surname></name></contrib>
        </contrib-group></collab></contrib>
      <contrib contrib-type="editor"><name><surname>Gamma</surname></name></contrib>
    </contrib-group>
    <pub-date pub-type="pmc-release"><year>2023</year></pub-date>
    <pub-date pub-type="epub"><day>9</day><month>4</month><year>2021</year></pub-date>
    <fpage>3</fpage><lpage>9</lpage>
    <related-article related-article-type="retraction-forward"/>
    <abstract abstract-type="teaser"><p>Read this.</p></abstract>
    <abstract><title>Abstract</title>
      <sec><title>Methods:</title><p>We cooled films.</p></sec>
      <sec><title>Results</title><p>They cracked.</p></sec>
    </abstract>
    <kwd-group><title>Keywords</title><kwd>films</kwd></kwd-group>"""
    (record,) = read_articles(make_article(metadata, attributes=f'article-type="review-article" {namespace}'))
    assert record.title == "Cracks in thin films: a survey"
    assert record.authors == (Author("Alpha", "A."), Author("Sample Group"))
    assert record.abstract == "METHODS: We cooled films.\nRESULTS: They cracked."
    assert (record.doi, record.pmcid, record.date, record.pages) == (
        "10.1234/abc",
        "PMC77",
        "2021-04-09",
        "3-9",
    )
    assert (record.journal, record.keywords, record.subjects) == (
        "Sample Letters",
        ("films",),
        ("Soft matter",),
    )
    assert record.retracted and record.publication_types[0].startswith("Review")


def test_body_yields_sections_and_captions_without_references():
    body = """<body><sec><title>Methods</title><sec><title>Cooling</title>
      <p>We used<list><list-item><p>ice</p></list-item><list-item><p>air.</p></list-item></list>
        <fig><label>Fig. 1</label><caption><title>The oven.</title><p>Side view.</p></caption></fig></p>
      </sec></sec></body>
    <back><ref-list><ref><mixed-citation>A cited paper.</mixed-citation></ref></ref-list></back>
    <floats-group><table-wrap><caption><p>Rates.</p></caption><table><tr><td>1</td></tr></table></table-wrap>
    </floats-group>
    <sub-article><body><p>A referee's letter.</p></body></sub-article>"""
    assert read_articles(make_article(body=body))[0].full_text == (
        Paragraph("We used ice air.", "Methods > Cooling"),
        Paragraph("Fig. 1 The oven. Side view.", "Methods > Cooling", caption=True),
        Paragraph("Rates.", caption=True),
    )


MATHML = (
    '<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"><m:mi>x</m:mi><m:mo>=</m:mo><m:mn>1</m:mn></m:math>'
)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f"<inline-formula>{MATHML}</inline-formula>", "x=1"),
        (
            f"<inline-formula><alternatives>{MATHML}<tex-math>x=1</tex-math></alternatives></inline-formula>",
            "$x=1$",
        ),
        ("<inline-formula><tex-math><?CDATA $ x<1 $?></tex-math></inline-formula>", "$x<1$"),
        (r"<tex-math>\documentclass{minimal}\begin{document}$$x$$\end{document}</tex-math>", "$x$"),
        ("<tex-math><![CDATA[a &gt; b]]></tex-math>", "$a &gt; b$"),
        ("10<sup>5</sup>", "10⁵"),
        ("&alpha;&ndash;&beta; &amp; &lt;", "α–β & <"),
    ],
)
def test_formulas_and_entities_are_converted(markup, expected):
    (record,) = read_articles(make_article(body=f"<body><p>If {markup} holds</p></body>"))
    assert record.full_text[0].text == f"If {expected} holds"


def test_article_set_continues_after_rejected_article():
    valid_article = make_article(body=f"<body><p>{'&alpha; ' * 3000}</p></body>")
    first, *others = read_articles(f"<pmc-articleset>{make_article('')}{valid_article * 12}</pmc-articleset>")
    assert isinstance(first, Rejection) and "record 1" in first.location
    assert [record.full_text[0].text.count("α") for record in others] == [3000] * 12


@pytest.mark.parametrize(
    ("text", "cause"), [(make_article()[:-20], "well-formed"), ("<pmc-articleset/>", "no article")]
)
def test_invalid_file_raises_input_error(text, cause):
    with pytest.raises(InputError, match=cause):
        read_articles(text)


def test_external_entities_are_not_read(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE article [<!ENTITY outside SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(InputError):
        read_articles(doctype + make_article(body="<body><p>&outside;</p></body>"))
