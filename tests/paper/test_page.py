import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "paper.md"


def test_each_link_from_the_paper_to_the_code_leads_to_a_definition():
    links = re.findall(r"\[`([\w.]+)`\]\((\S+?\.py)\)", PAGE.read_text(encoding="utf-8"))
    assert len(links) > 20
    for dotted, path in links:
        source = (PAGE.parent / path).read_text(encoding="utf-8")
        for name in dotted.split("."):
            assert re.search(rf"(def |class |\n){name}\b", source), f"{path} does not define {name}"
