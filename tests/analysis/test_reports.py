import csv

from oraclelearn.reports import Heading, Image, plain, plot, print_table, write_csv, write_html


def test_csv_keeps_numbers_and_disarms_formulas(tmp_path):
    write_csv(tmp_path / "a.csv", [{"text": "=1+1", "n": -2}, {"text": " @x", "more": 'a,"b"\nc'}])
    with (tmp_path / "a.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["text", "n", "more"], ["'=1+1", "-2", ""], ["' @x", "", 'a,"b"\nc']]


def test_a_page_escapes_text_and_holds_its_images(tmp_path):
    with plot(tmp_path / "a.png", 2, 1) as figure:
        figure.subplots().set_title(plain(r"$\nonsense$"))
    text = '"><script>'
    write_html(
        tmp_path / "a.html", text, [text, Heading(text), Image(tmp_path / "a.png", text), [{text: text}]]
    )
    page = (tmp_path / "a.html").read_text()
    assert "<script" not in page
    assert 'src="data:image/png;base64,iVBOR' in page


def test_terminal_tables_read_no_markup(capsys):
    print_table([{"[b]head": "[/oops] :smile:"}])
    output = capsys.readouterr().out
    assert "[b]head" in output
    assert "[/oops] :smile:" in output
