"""Tests of the reader for Zotero RDF."""

from facetry.models.record import Author

LIBRARY = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:bib="http://purl.org/net/biblio#"
 xmlns:z="http://www.zotero.org/namespaces/export#" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:dcterms="http://purl.org/dc/terms/" xmlns:foaf="http://xmlns.com/foaf/0.1/"
 xmlns:link="http://purl.org/rss/1.0/modules/link/" xmlns:prism="http://prismstandard.org/namespaces/1.2/basic/">
<bib:Article rdf:about="https://example.org/a b">
 <z:itemType>journalArticle</z:itemType>
 <dcterms:isPartOf rdf:resource="urn:issn:0000-0000"/>
 <bib:authors><rdf:Seq><rdf:li><foaf:Person>
  <foaf:surname>Author</foaf:surname><foaf:givenName>Ann</foaf:givenName>
 </foaf:Person></rdf:li></rdf:Seq></bib:authors>
 <link:link rdf:resource="#item_2"/>
 <dc:subject>films</dc:subject>
 <dc:subject><z:AutomaticTag><rdf:value>cracks</rdf:value></z:AutomaticTag></dc:subject>
 <dc:title>Cracks</dc:title><dc:date>2015-03-04</dc:date><bib:pages>10-19</bib:pages>
 <dc:description>PMID: 12345678</dc:description>
</bib:Article>
<z:Attachment rdf:about="#item_2"><z:itemType>attachment</z:itemType><dc:title>PDF</dc:title></z:Attachment>
<bib:Journal rdf:about="urn:issn:0000-0000">
 <dc:title>Samples</dc:title><prism:volume>7</prism:volume><dc:identifier>DOI 10.5555/a</dc:identifier>
</bib:Journal>
<bib:BookSection rdf:about="#item_3">
 <z:itemType>bookSection</z:itemType>
 <dcterms:isPartOf><bib:Book><dc:title>Films</dc:title></bib:Book></dcterms:isPartOf>
 <dc:title>Peeling</dc:title>
</bib:BookSection>
<z:Collection rdf:about="#collection_1"><dc:title>Reading</dc:title></z:Collection>
</rdf:RDF>"""


def test_items_are_read_with_their_containers(read_file):
    article, chapter = read_file(LIBRARY)
    assert (article.title, article.authors, article.date) == (
        "Cracks",
        (Author("Author", "Ann"),),
        "2015-03-04",
    )
    assert (article.journal, article.volume, article.pages) == ("Samples", "7", "10-19")
    assert (article.doi, article.pmid, article.keywords) == ("10.5555/a", "12345678", ("films", "cracks"))
    assert (chapter.title, chapter.journal, chapter.publication_types) == (
        "Peeling",
        "Films",
        ("Book Chapter",),
    )


def test_standalone_attachment_is_reported(read_file):
    *_, notice = read_file(LIBRARY.replace('<link:link rdf:resource="#item_2"/>', ""))
    assert notice.message.endswith("were not read: 1")


def test_item_with_unknown_element_is_rejected(read_file):
    entries = read_file(LIBRARY.replace("bib:BookSection", "bib:Unknown"))
    assert '"bookSection"' in entries[-1].reason


def test_items_before_truncation_are_read(read_file):
    article, *_, rejection = read_file(LIBRARY[: LIBRARY.index("Peeling")])
    assert article.journal == "Samples"
    assert "not well-formed" in rejection.reason
