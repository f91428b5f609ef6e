"""From a file as Excel, R, pandas or NumPy saves it to the fitted weights, on the command line."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tests.support import ROOT

TABLES = ROOT / "tests/cases/tables"
HOURS, SCORES = [1, 2, 3, 4, 5, 6, 8, 11], [354, 548, 771, 940, 1180, 1339, 1777, 2350]
PASSED = [0, 0, 1, 0, 1, 0, 1, 1]
LINE = np.polyfit(HOURS, SCORES, 1)
LOGISTIC = (0.53358161, -2.53417722)


@pytest.fixture
def fit(cli):
    def weights(table, options="", text=None):
        if text is not None:
            Path(table).write_text(text, encoding="utf-8")
        status, out, said = cli(f"run --data {table} {options} --optimizer newton --json")
        return (json.loads(out)["runs"][0]["final"] if status == 0 else None), said

    return weights


def lines(row, header=None):
    rows = [
        row.format(n=n, x=x, y=y, c=c)
        for n, (x, y, c) in enumerate(zip(HOURS, SCORES, PASSED, strict=True), 1)
    ]
    return "\n".join(([] if header is None else [header]) + rows) + "\n"


def save_workbook(**sheets):
    """As t.xlsx, from each sheet's cells between commas."""

    def cell(text):
        if text.replace(".", "").isdigit():
            return f"<c><v>{text}</v></c>"
        return f'<c t="inlineStr"><is><t>{text}</t></is></c>' if text else "<c/>"

    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(
        f'<Relationship Id="{name}" Type="{kind}/worksheet" Target="worksheets/{name}.xml"/>'
        for name in sheets
    )
    with zipfile.ZipFile("t.xlsx", "w") as book:
        main = f'<Relationship Id="a" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>'
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, text in sheets.items():
            rows = "".join(
                f"<row>{''.join(map(cell, line.split(',')))}</row>" for line in text.splitlines()
            )
            book.writestr(
                f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            )


@pytest.mark.parametrize(
    ("name", "feature", "target"),
    [
        *(
            (name, "hours", "score")
            for name in [
                "clean.csv",
                "comments.csv",
                "currency.csv",
                "excel-unicode.txt",
                "pandas-index.csv",
                "r-row-names.csv",
                "r-table.tsv",
                "savetxt.txt",
                "spaces.dat",
                "workbook.xlsx",
            ]
        ),
        ("excel-western.csv", "durée", "résultat"),
        ("excel-arabic.csv", "الساعات", "الدرجة"),
    ],
)
def test_a_saved_file_gives_the_clean_fit_and_names_its_columns(name, feature, target, fit):
    weights, said = fit(TABLES / name)
    assert weights == pytest.approx(LINE, rel=1e-10)
    assert f"the feature is “{feature}” and the target is “{target}”" in said


@pytest.mark.parametrize(
    "text",
    [
        lines('"{n}" {x} {y}', '"hours" "score"'),
        lines("{n}   {x:3}  {y:6}", "    hours   score"),
        lines("{x},{y}", "# hours,score"),
        lines("{x},{y}", "# hours score"),
        lines("{x} {y}", "# Trial 3"),
        lines("{x} {y}") + "# run 2\n",
        lines("{x}|{y}", "hours|score"),
        lines("{x},{y}", "hours,score") + "Source: survey",
        lines("{x},{y}", "hours,score") + "\nSource: survey, 2020\nCollected in spring,",
        lines("Pupil {n},{x},{y}", "name,hours,score") + "Note: made up,,",
        lines("{n}  {x}  {y}", "  hours  score") + "\n[8 rows x 2 columns]",
        lines("{x};{y}", "sep=;\nhours;score"),
        lines("{x},{y}", "A title alone"),
        lines("{n},{x},{y}", "#,hours,score"),
        lines("{n},{x},{y}", "Unnamed: 0,hours,score"),
        lines("{n},{x},{y}", "student,hours,score"),
        lines("{x},9{y}{n},{y}", "hours,PassengerId,score"),
        lines("{n},{x},{y}", "X,hours,Y"),
        lines("{y},{x},{n}", "Y,X,z"),
        lines("{n},{x},{y}", "Obs,hours,score"),
        lines("{n},{x},{y}", "Case No.,hours,score"),
        lines("{n},{x},{y}"),
        lines("{y},{x}", "y,hours"),
        lines("{y},{x}", "Target,hours"),
        lines("{n},{y},{x}", "id,label,hours"),
        lines("{x},{y},g{c}", "hours,score,group"),
        lines("{x},{y},", "hours,score,notes"),
        ",0,1\n"
        + "".join(f"{n},{x},{y}\n" for n, (x, y) in enumerate(zip(HOURS, SCORES, strict=True))),
        lines("Town {n},T{n},{x},{y}", "town,code,2019,2020"),
        lines("{x},{y}", "8,1,score"),
        lines('{x}00%," £{y:,}.00 "', "hours,score"),
        lines("{x};{y:,} €", "hours;score").replace(",", "."),
    ],
    ids=lambda text: text[:24],
)
def test_more_files_of_those_kinds(text, fit):
    assert fit("t.csv", text=text)[0] == pytest.approx(LINE, rel=1e-10)


@pytest.mark.parametrize(
    ("text", "feature", "target"),
    [
        (lines("{x} {y}", "% hours score"), "hours", "score"),
        (lines("{x} {y}", "// hours score"), "hours", "score"),
        (lines("{x},{y},", "hours,score"), "hours", "score"),
        (lines("{x}\t{y}\t", "hours\tscore"), "hours", "score"),
        (lines("{n};{x};{y};", "hours;score"), "hours", "score"),
        (lines("{x} {y}", "Results of the spring term\nhours score"), "hours", "score"),
        (lines("| {x} | {y} |", "| hours | score |\n|---|---|"), "hours", "score"),
        (lines("{x} | {y}", "hours | score\n--- | ---"), "hours", "score"),
        (lines("| {n} | {x} | {y} |", "|  | hours | score |\n|--:|:-:|--:|"), "hours", "score"),
        (lines("{x} | {y}", " hours | score\n-------+------") + "(8 rows)", "hours", "score"),
        (lines("{x} {y}", "hours (h) score (%)"), "hours (h)", "score (%)"),
        (lines("{x} {y}", "# hours [h] score (of 3000)"), "hours [h]", "score (of 3000)"),
    ],
)
def test_each_name_stands_above_its_own_column(text, feature, target, fit):
    weights, said = fit("t.csv", text=text)
    assert weights == pytest.approx(LINE)
    assert f"the feature is “{feature}” and the target is “{target}”" in said


@pytest.mark.parametrize("counts", ["8,2,class_0", "8,3", "8,3,a,b", "8,3,class_0,,"])
def test_a_line_of_counts_is_a_title(counts, fit):
    text = lines("{x},{y},{c},{c}", counts)
    assert fit("t.csv", "--columns c1,c2", text)[0] == pytest.approx(LINE)


def test_a_cover_sheet_is_passed_over(fit):
    save_workbook(
        Info="Survey\nYear,2024\nVersion,2\nStudents,8",
        Data=lines("{x},{y}", "hours,score"),
        More=lines("{y},{x},{n}", "a,b,c"),
    )
    weights, said = fit("t.xlsx")
    assert (weights, "t.xlsx (Data)" in said) == (pytest.approx(LINE), True)


@pytest.mark.parametrize(
    "notes",
    [
        {2: ",ask Bo"},
        {2: ",,ask Bo", 8: ",,late"},
        {1: ",,Mean,1157.4", 2: ",,Total,9259"},
        {0: ",,Year,2024"},
        {8: ",,Total", 9: ",,,,7"},
    ],
)
def test_notes_beside_a_table_are_passed_over(notes, fit):
    rows = lines("{x},{y}", "hours,score").split("\n")
    save_workbook(Data="\n".join(row + notes.get(n, "") for n, row in enumerate(rows)))
    assert fit("t.xlsx")[0] == pytest.approx(LINE)


def test_a_numpy_array(fit):
    np.save("t.npy", np.column_stack([HOURS, SCORES]))
    np.save("named.npy", np.rec.fromarrays([HOURS, SCORES], names="hours,score"))
    assert fit("t.npy")[0] == fit("named.npy")[0] == pytest.approx(LINE)
    np.save("t.npy", np.column_stack([[0, *HOURS], [1, *SCORES]]))
    assert fit("t.npy")[0] == pytest.approx(np.polyfit([0, *HOURS], [1, *SCORES], 1))


@pytest.mark.parametrize(("name", "row"), [("r-with-na.csv", 5), ("first-row-na.csv", 1)])
def test_a_missing_value_is_named_and_can_be_left_out(name, row, fit):
    weights, said = fit(TABLES / name)
    assert weights is None
    assert all(words in said for words in (f"row {row},", "“NA”", "--skip-incomplete"))
    weights, said = fit(TABLES / name, "--skip-incomplete")
    assert weights == pytest.approx(LINE)
    assert "1 row left out" in said


@pytest.mark.parametrize("gap", ["", "NaN", "#N/A", "#DIV/0!", "<NA>", "null", "?", "-"])
def test_only_the_used_columns_decide_which_rows_are_complete(gap, fit):
    text = lines(f"{{x}},{{y}},{gap}", "a1,a2,a3") + f"{gap},1,1\n9,{gap},2\n"
    assert fit("t.csv", "--columns a1,a2", text)[0] is None
    for options in ("--columns a1,a2", "--loss '(p a1 + q - a2)^2'"):
        weights, said = fit("t.csv", f"{options} --skip-incomplete")
        assert (weights, "2 rows left out" in said) == (pytest.approx(LINE), True)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (lines("{x},{y},{c}.5", "a,b,c"), "", "--columns FEATURE,TARGET"),
        (lines("{x},{y},{c}.5", "a,b,c") + "1,oops,3", "", "--columns FEATURE,TARGET"),
        (lines("{n},{y}", "id,score"), "", "--columns FEATURE,TARGET"),
        (lines("{n},{x},{y}", "id,a,b") + "9,1,oops", "--skip-incomplete", "“oops” is not"),
        (lines("{x},{y}", "0,1"), "", "“0,1” may be the header"),
        (lines("{y},{x}", "0,1"), "", "“0,1” may be the header"),
        (lines("{x},{c}", "0,1"), "--loss logistic", "“0,1” may be the header"),
        (lines("Town {n},{x},{y}", "0,1,2"), "", "“0,1,2” may be the header"),
        (lines("{x} {y}", "study hours test score"), "", "more words than the rows have cells"),
        *(
            (lines("{n},{y},{x}", f"{name},score,age"), "", "--columns FEATURE,TARGET")
            for name in ("x", "t", "hours")
        ),
        (lines("{x},{y}", "a,b") + "Second term\n9,1", "", "“Second term” is not"),
        (lines("{x},{y}", "a,b") + "9,not known", "", "“not known” is not"),
        (lines("P{n},{x},{y}", "name,a,b") + "Ada Lovelace,,", "", "the cell is empty"),
        ("7,oops\n" + lines("{x},{y}"), "", "row 1, column “y”: “oops”"),
        (lines("{x},{y}", "a,b"), "--columns a,c", "two of a, b"),
        (lines("{x},{y}", "a,b"), "--columns a,b --loss p*a", "names its own columns"),
        ("a,b\n1,NA\nNA,2\n", "--skip-incomplete", "every row"),
        (lines("{x},{y}", "a,b"), "--loss logistic", "two classes"),
    ],
)
def test_doubt_gets_a_message(text, options, message, fit):
    weights, said = fit("t.csv", options, text)
    assert (weights, message in said) == (None, True), said


@pytest.mark.parametrize(
    "footer",
    [
        "Mean,5,1157\nSD,3.3,669.7",
        "Total,40,9259\nSource: survey,,",
        "Total,41,9999\nn,8,",
        "All,4.9,1100",
        ",40,9259",
        ",5,1157.375\n,3.3,669.7",
        "Class average,5,1157.4",
        "Max,11,2350",
    ],
)
@pytest.mark.parametrize("first", ["{n}", "Pupil {n}"])
def test_a_summary_under_the_examples_is_refused(first, footer, fit):
    weights, said = fit("t.csv", text=lines(first + ",{x},{y}", "id,hours,score") + footer)
    assert (weights, "row 10 looks like a total" in said) == (None, True), said


def test_a_workbooks_row_of_sums_is_refused(fit):
    save_workbook(Data=lines("{x},{y}", "hours,score") + f"{sum(HOURS)},{sum(SCORES)}")
    assert "row 10 looks like a total" in fit("t.xlsx")[1]


@pytest.mark.parametrize(
    "names",
    [
        "poor good average poor good average good average",
        "a b c d e average good excellent",
        "Ada Bo Cy Di Ed Flo Max Sam",
        "AL CA FL GA NY OH SD TX",
        "AL CA FL GA NY OH PA SD",
    ],
)
def test_a_name_or_a_category_is_no_summary(names, fit):
    rows = zip(names.split(), HOURS, SCORES, strict=True)
    text = "name,hours,score\n" + "".join("{},{},{}\n".format(*row) for row in rows)
    assert fit("t.csv", text=text)[0] == pytest.approx(LINE)


@pytest.mark.parametrize("hours", [(0, 1, 2, 3), (1, 4, 2, 5, 3)])
def test_a_small_number_may_be_a_sum_or_a_mean_by_chance(hours, fit):
    text = "hours,score\n" + "".join(f"{x},{2 * x}\n" for x in hours)
    assert fit("t.csv", text=text)[0] == pytest.approx([2, 0], abs=1e-9)


def test_yes_is_1(fit):
    weights, said = fit(TABLES / "yes-no.csv", "--loss logistic")
    assert weights == pytest.approx(LOGISTIC)
    assert "“yes” is 1 and “no” is 0" in said


@pytest.mark.parametrize(
    "pair",
    [
        "False,True",
        "FALSE,TRUE",
        "-1,1",
        "1,2",
        "2,4",
        "fail,pass",
        "low,high",
        "-,+",
        "B,M",
        "لا,نعم",
        "not-spam,spam",
        "unwell,healthy",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_two_classes_of_any_spelling_in_either_column(pair, order, fit):
    rows = [
        ("hours", "result"),
        *((x, pair.split(",")[c]) for x, c in zip(HOURS, PASSED, strict=True)),
    ]
    text = "".join("{},{}\n".format(*row[::order]) for row in rows)
    assert fit("t.csv", "--loss logistic", text)[0] == pytest.approx(LOGISTIC)


@pytest.mark.parametrize("pair", [("no", "yes"), ("0", "1")])
def test_the_classes_may_come_first_without_a_header(pair, fit):
    text = "".join(f"{pair[c]},{x}.0\n" for x, c in zip(HOURS, PASSED, strict=True))
    assert fit("t.csv", "--loss logistic", text)[0] == pytest.approx(LOGISTIC)


def test_a_capital_x_that_counts_beside_y_is_the_feature(fit):
    weights, _ = fit("t.csv", text=lines("{n},{y},{x}", "X,Y,error"))
    assert weights == pytest.approx(np.polyfit(range(1, 9), SCORES, 1))


def test_indexed_weights_and_a_saturated_sigmoid(fit, cli):
    loss = "--loss '(theta[0] + theta[1]*hours - score)**2'"
    assert fit(TABLES / "clean.csv", loss)[0] == pytest.approx(LINE[::-1])
    loss = "'-y*log(sigmoid(a*x+b)) - (1-y)*log(1-sigmoid(a*x+b))'"
    out = cli(f"run --data {TABLES}/saturating.csv --loss {loss} --start 0,0 --optimizer gd:lr=0.1")
    assert float(out[1].splitlines()[4].split(",")[-1]) == pytest.approx(18.751265)


def test_a_saved_scene_keeps_the_gaps_of_its_other_columns(fit, cli):
    Path("t.csv").write_text(lines("{x},{y},{c}", "a,b,c") + "9,NA,NA\n7,1,NA\n")
    assert cli("save --data t.csv --columns a,b --skip-incomplete -o s.descent")[0] == 0
    assert "some values are missing" in cli("run s.descent --columns a,c")[2]
    line = "run s.descent --columns a,c --skip-incomplete --loss logistic --optimizer newton --json"
    _, out, said = cli(line)
    assert json.loads(out)["runs"][0]["final"] == pytest.approx(LOGISTIC)
    assert "2 rows left out" in said
