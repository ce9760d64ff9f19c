"""Tests of the amendments, trial numbers and subheadings on a paper's page and in its API response."""

from lxml import html

PAPER_ID = "hep-th/9901001"


def test_paper_page_shows_amendments_trials_and_subheadings(client, edge_case_collection):
    page = html.fromstring(client.get(f"/{edge_case_collection}/paper/{PAPER_ID}").text)
    [concern] = page.xpath("//article//p[@class='notice danger']")
    assert concern.text_content().startswith("Expression of concern.")
    assert "Notes 3:1 <xss" in concern.text_content()
    assert concern.xpath("a/@href") == ["https://pubmed.ncbi.nlm.nih.gov/9/"]
    assert page.xpath("//p[strong='Erratum.']/a/@href") == ["https://doi.org/10.1000/e"]
    assert page.xpath("//a[.='NCT00000001']/@href") == ["https://clinicaltrials.gov/study/NCT00000001"]
    assert page.xpath("//a[@class='chip']/small/strong/text()") == ["therapy"]
    assert not page.xpath("//xss")


def test_trial_number_finds_paper_with_its_expression_of_concern(client, edge_case_collection):
    [paper] = client.get(f"/api/{edge_case_collection}/search?q=NCT00000001").json["papers"]
    assert paper["id"] == PAPER_ID
    assert [amendment["kind"] for amendment in paper["amendments"]] == ["expression of concern", "erratum"]
    assert "Expression of concern" in client.get(f"/{edge_case_collection}/search?q=NCT00000001").text
