import datetime

import openpyxl
import pytest

import calibkit as ck
from calibkit.files.read import source

TEXT = "ward,observed (µg/L),lower,upper,level\nRéa,7.5,4,9,0.8\nSüd,3,3.5,6,0.8\n"
HEADER = ["ID", "Observed (mg/L)", "Lower", "Upper", "Level"]


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(saved, encoding, line_end):
    table = ck.read_forecasts(saved(TEXT.replace("\n", line_end), encoding))
    assert table["ward"].tolist() == ["Réa", "Süd"]
    assert table["observed"].tolist() == [7.5, 3]
    assert table.attrs["unit"] == "µg/L"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"Export failed\n", "holds no table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x81", "not text"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
    ],
)
def test_what_is_not_a_table_is_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_size_limit_also_holds_for_an_unpacked_workbook(read, workbook, monkeypatch):
    path = workbook(data=[HEADER] + [["a", 2, 1, 3, 0.9]] * 2000)
    monkeypatch.setattr(source, "MAX_BYTES", 2 * path.stat().st_size)
    with pytest.raises(ValueError, match="limit is"):
        ck.read_forecasts(path)
    with pytest.raises(ValueError, match="limit is"):
        read(TEXT * 5000)


def test_workbook_with_a_title_typed_text_and_a_sheet_of_notes(workbook):
    rows = [["Audit"], [], [None, *HEADER], [None, "007", "<0,5", 0.25, 2, "80%"], [None, 8, 7, 4, 9.5, 0.8]]
    table = ck.read_forecasts(workbook(notes=[["Drug", "vancomycin"], ["Year", 2024]], data=rows))
    assert table[["patient", "observed", "upper", "level"]].to_numpy().tolist() == [
        ["007", 0.5, 2, 0.8],
        ["8", 7, 9.5, 0.8],
    ]


def test_workbook_errors_name_the_sheets_row(workbook):
    rows = [[], HEADER, ["two\nlines", 2, 1, 3, 0.9], ["b", datetime.date(2024, 5, 10), 1, 3, 0.9]]
    with pytest.raises(ValueError, match=r"line 4, Observed \(mg/L\) is '2024-05-10"):
        ck.read_forecasts(workbook(data=rows))


def test_one_of_several_sheets_must_be_chosen(workbook, read):
    path = workbook(old=[HEADER, ["a", 2, 1, 3, 0.9]], new=[HEADER, ["a", 5, 1, 3, 0.9]])
    with pytest.raises(ValueError, match=r"'old', 'new'.*sheet='old'"):
        ck.read_forecasts(path)
    assert ck.read_forecasts(path, sheet="New")["observed"].tolist() == [5]
    with pytest.raises(ValueError, match="no table in a sheet 'third'"):
        ck.read_forecasts(path, sheet="third")
    with pytest.raises(ValueError, match="not a workbook"):
        read(TEXT, sheet="new")


@pytest.mark.parametrize("ward", ["ñÅ–≤", "−１２", "集中治療室", "Реанимация", "ßµÖ", "İÅź"])
def test_valid_utf_8_is_never_taken_for_something_else(read, ward):
    assert read(f"{ward}\nward,observed,lower,upper\n{ward},1,0,2\n", level=0.8)["ward"].tolist() == [ward]
