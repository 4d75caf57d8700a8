from html.parser import HTMLParser

from tablelaw import check_claims, conjecture, planted_fault
from tablelaw.proofs_checks.registry import PARTS


class Page(HTMLParser):
    """Its tags, its links, its text, and what it marks as code."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.pieces, self.code = [], [], [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = "".join(self.pieces)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.pieces.append(data)
        if self.tags[-1:] == ["code"] and data.strip():
            self.code.append(data)


def test_a_sweep_s_page_stands_alone_and_its_commands_run(cli, tmp_path):
    run = cli(
        "check lemma-4.2 theorem-4.3 --shape 2x2 --total 2 --jobs 1 --report", tmp_path / "p.html"
    )
    page = Page(tmp_path / "p.html")
    assert run.exit_code == 0
    assert not {"script", "link", "img"} & set(page.tags)
    assert page.links == ["#lemma-4.2", "#theorem-4.3"]
    shown, left = page.text.split("Not part of this run")
    for part in PARTS:
        assert (
            part.statement in shown
            if part.claim in ("lemma-4.2", "theorem-4.3")
            else part.claim in left
        )
    for words in ("Best evidence", "Tightest slack", "Vacuous on", "cases were tried"):
        assert words in shown
    assert shown.count("not tested at the paper's own values") == 1  # the flow, in its own box
    assert len(page.code) == 6
    assert all(" holds " in cli(command.removeprefix("tablelaw ")).stdout for command in page.code)


def test_a_failure_leads_and_users_text_stays_text(tmp_path):
    @conjecture
    def marked_up(instance):
        """<script>alert(1)</script> & so on"""
        return instance.margins.total < 2

    check_claims(marked_up, shape=(2, 2), total=3, jobs=1, report=tmp_path / "p.html")
    page = Page(tmp_path / "p.html")
    assert "script" not in page.tags
    assert "<script>alert(1)</script> & so on" in page.text
    assert "Counterexample1 case on (2);(2)" in page.text
    assert "Best evidence" not in page.text
    assert "1 × fails0 of 1" in page.text.replace("\n", "")


def test_a_page_says_whose_values_and_whose_algorithm_it_shows(tmp_path):
    def text(**options):
        check_claims("theorem-6.2/rows", [1, 1], [1, 1], report=tmp_path / "p.html", **options)
        return Page(tmp_path / "p.html").text

    assert "not tested at the paper's own values" in text()
    assert "not tested at the paper's own values" not in text(paper=True, accuracy=9)
    with planted_fault("the shift doubled"):
        assert "UNDER THE PLANTED FAULT" in text()
