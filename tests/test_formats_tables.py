"""CSV, TSV, Excel and JSON tables, of texts and of pairs."""

import datetime
import io
import json

import openpyxl
import pytest

from kgreason import InputError
from kgreason.formats import read_bytes, read_rows

CLEAN = [
    ("7", 'Close it, "now"; it is loud.', "roads", {"Town": "Ayr"}),
    ("8", "Keep the café\nopen.", None, {"Town": None}),
]
CSV = (
    'id,text,topic,Town\n7,"Close it, ""now""; it is loud.",roads,Ayr\n8,"Keep the café\nopen.",,\n'
)
SEMICOLONS = CSV.replace(",", ";").replace("it; ", "it, ")


def read(name, data):
    found = [item for _, item in read_bytes(name, data.encode() if isinstance(data, str) else data)]
    return [
        str(item)
        if isinstance(item, InputError)
        else (item.row_id, item.text, item.topic, item.metadata)
        for item in found
    ]


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", CSV),
        ("a.csv", CSV.encode("utf-8-sig")),
        ("a.csv", CSV.encode("utf-16")),
        ("a.CSV", SEMICOLONS.encode("cp1252")),
        ("a.csv", "sep=;\n" + SEMICOLONS),
        ("a.csv", "Text\nComments, by town,,\n\n" + CSV + ",,,\n\n"),
        ("a.csv", CSV.replace("id,text,topic", " ID , Text,TOPIC")),
        ("a.csv", CSV.replace("8,", "id,text,topic,Town\n8,")),
        ("a.tsv", CSV.replace(",", "\t").replace("it\t ", "it, ")),
        (
            "a.xlsx",
            workbook(
                Notes=[["Exported"]],
                Rows=[
                    ["Survey"],
                    [],
                    [None, "ID", "Text", "topic", "Town"],
                    [None, 7.0, CLEAN[0][1], "roads", "Ayr"],
                    [],
                    [None, 8, CLEAN[1][1]],
                ],
            ),
        ),
        (
            "a.json",
            json.dumps([{"ID": i, "Text": t, "topic": o, **m} for i, t, o, m in CLEAN], indent=1),
        ),
    ],
    ids=lambda value: value if str(value).startswith("a.") else "",
)
def test_a_table_as_people_save_it_gives_the_clean_result(name, data):
    assert read(name, data) == CLEAN


def test_one_column_needs_no_quotes():
    assert [row[1] for row in read("a.csv", "text\nYes, close it\nNo\n")] == ["Yes, close it", "No"]


def test_quotation_marks_in_unquoted_tsv_are_text():
    rows = read("a.tsv", 'id\ttext\n1\t"Free" is a myth\n2\t"Never closed\n3\tNo\n')
    assert [row[1] for row in rows] == ['"Free" is a myth', '"Never closed', "No"]


def test_unnamed_and_namesake_columns_are_kept():
    ((*_, metadata),) = read("a.csv", "text,note,,note\nNo,a,b,c\n")
    assert metadata == {"note": "a", "column 3": "b", "note 4": "c"}


def test_excel_values_are_plain():
    data = workbook(A=[["text", "day", "votes"], ["No", datetime.datetime(2024, 2, 1), 2.5]])
    assert read("a.xlsx", data)[0][3] == {"day": "2024-02-01", "votes": 2.5}


def test_text_that_was_saved_as_a_formula_is_not_lost():
    assert (
        read("a.xlsx", workbook(A=[["text"], ["=SUM(A1) is wrong"]]))[0][1] == "=SUM(A1) is wrong"
    )


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "id;comment\n1;No\n", "found ['id', 'comment']"),
        ("a.csv", "text,Text\nNo,Yes\n", '2 columns are named "text"'),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "id,text\n1,Yes, close it\n", "3 cells and the header 2"),
        ("a.csv", "id,text\n1,\n", '"text" cell is empty'),
        ("a.csv", 'id,text\n1,"Yes\n2,No\n', "lines up to 3 are skipped"),
        ("a.xlsx", workbook(A=[["comment"], ["No"]]), "found ['comment']"),
        ("a.json", '[\n{"text": "No"},\n]', "line 3"),
        ("a.json", "[" * 100_000, "too deep"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_table_gives_its_cause(name, data, cause):
    (message,) = read(name, data)
    assert cause in message


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("p.csv", b"Premise;Claim\nIt rains;Stay in\n"),
        ("p", b"premise\tclaim\nIt rains\tStay in\n"),
        ("p.txt", b'{"premise": "It rains", "claim": "Stay in"}'),
        ("p.xlsx", workbook(A=[["premise", "claim"], ["It rains", "Stay in"]])),
    ],
    ids=["csv", "no ending", "jsonl", "xlsx"],
)
def test_pairs_come_from_any_table(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    ((_, row),) = read_rows(str(tmp_path / name), ["premise", "claim"])
    assert row == {"premise": "It rains", "claim": "Stay in"}


def test_one_side_of_the_pairs_can_be_an_option(run, tmp_path):
    (tmp_path / "p.csv").write_text(
        "premise,claim,Kind\nthe tyres are bald,,Attack\nit rains,stay in,\n"
    )
    options = ("--claim", "the car is safe", "-n", 1, "--generator=fast", "--format=jsonl")
    good, bad = run("warrant", tmp_path / "p.csv", *options).rows
    assert (good["claim"], good["kind"]) == ("the car is safe", "attack")
    assert "claim of its own" in bad["error"]
