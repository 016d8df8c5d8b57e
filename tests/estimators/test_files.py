from ast import literal_eval

import pandas as pd
import pytest

from growlib.estimators.files import read_table, read_texts, tidy


@pytest.fixture
def read(tmp_path):
    def reader(text, **options):
        (tmp_path / "birds.csv").write_text(text, "utf-8")
        return read_table(tmp_path / "birds.csv", ["mass"], ["isle"], "sex", **options)

    return reader


def test_one_class_has_one_spelling(read):
    X, y = read("\ufeffmass ,isle,sex\n1,A,1.0\n\n,B,1\n3,C, Male \n4,D,\n,,\n")
    assert y.tolist() == ["1", "1", "male"]
    assert X.mass.fillna(0).tolist() == [1, 0, 3]
    X, y = read("mass;isle;sex\n1.000,5;A;1,0\n", sep=";", decimal=",", thousands=".")
    assert (X.mass.tolist(), y.tolist()) == ([1000.5], ["1"])


@pytest.mark.parametrize("text", ["mass,isle\n1,A\n2,B\n", "mass,isle,sex\n1,A,\n2,B,\n"])
def test_a_file_without_labels_keeps_every_row(read, text):
    X, y = read(text)
    assert (len(X), y) == (2, None)


def test_a_raw_file_is_tidied_to_the_same_categories(read, tmp_path):
    for cells in (["Biscoe ", "NA", "x"], ["01", "", "2.50"], ["TRUE", "false", "True"]):
        X, _ = read("mass,isle\n" + "".join(f"1,{cell}\n" for cell in cells))
        assert tidy(X[["isle"]]).equals(tidy(pd.read_csv(tmp_path / "birds.csv")[["isle"]]))


@pytest.mark.parametrize("cell", ["-", '"3,750"', "3750 g", "inf"])
def test_a_cell_that_is_no_number_is_located(read, cell):
    with pytest.raises(ValueError, match=r"birds.csv, row 5, column 'mass'"):
        read(f"Title\nmass,isle,sex\n1,A,m\n\n{cell},A,m\n", skiprows=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mass,isle,sex\n3,750,A,m\n", "without quotes"),
        ("mass,isle,sex\n1,A,m\n3,750,A,m\n", "without quotes"),
        ("mass;isle;sex\n1;A;m\n", "separator"),
        ("mass,mass,isle\n1,2,A\n", "more than one"),
    ],
)
def test_a_misshapen_file_is_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.fixture
def texts(tmp_path):
    def reader(content, classes=("bad", "good"), document=None, **options):
        (tmp_path / "remarks.csv").write_text(content, "utf-8")
        found, y = read_texts(
            tmp_path / "remarks.csv", "text", "verdict", classes, document, **options
        )
        return found, y.tolist()

    return reader


def test_texts_are_kept_whole_once_each_and_only_with_a_label(texts):
    content = 'text,verdict\n"Hot,\nrich",Good \nNone,bad\n,good\nNo label,\nNone,bad\n007,bad\n'
    assert sorted(zip(*texts(content), strict=True)) == [("007", 0), ("Hot,\nrich", 1), ("None", 0)]
    assert texts("text,verdict\na,1.0\nb,0\n", classes=(1, 0)) == (["a", "b"], [0, 1])


def test_one_text_of_each_document_is_kept_and_not_always_its_first(texts):
    rows = [f"{i} {word},{word},{i}" for i in range(40) for word in ["good", "bad"]]
    found, y = texts("\n".join(["text,verdict,review", *rows]), document="review")
    assert [text.split() for text in found] == [
        [str(i), ["bad", "good"][int(y[i])]] for i in range(40)
    ]
    assert 10 < sum(y) < 30


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,verdict\na,good\nb,neutral\n", {}, r"found \['neutral'\]"),
        ("text,stars\na,5\n", {}, "no labels in a column called 'verdict'"),
        ("text,verdict\n,good\n", {}, "no row with both"),
        ("text,verdict,id\na,good,\n", {"document": "id"}, "a text with no 'id'"),
        ("text,verdict\na,good\n", {"classes": ("Good", "good")}, "two different labels"),
    ],
)
def test_texts_that_would_be_misread_are_refused(texts, content, options, message):
    with pytest.raises(ValueError, match=message):
        texts(content, **options)


def rows_of(labels):
    return "mass,isle,sex\n" + "".join(f"1,A,{label}\n" for label in labels)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["None", "Mild", "none"], ["none", "mild", "none"]),
        (["1.1", "1.10", "010", "10", "1e1"], ["1.1", "1.10", "010", "10", "1e1"]),
        (["1", "1.0", "+1", "NA", "-1.00"], ["1", "1", "1", "-1"]),
        (["m\u00e2le", "MA\u0302LE"], ["mâle", "mâle"]),
        ([10**18 + 1, 10**18 + 2], [str(10**18 + 1), str(10**18 + 2)]),
    ],
)
def test_labels_are_merged_only_if_they_are_one_class(read, labels, classes):
    assert read(rows_of(labels))[1].tolist() == classes


@pytest.mark.parametrize("word", ["NA", "N/A", "null"])
def test_a_label_that_may_be_a_gap_is_refused_with_both_cures(read, word, capsys):
    content = rows_of(["EU", word, ""]) + "NA,A,EU\n"
    with pytest.raises(ValueError, match=f"row 3, column 'sex': '{word}' may be a class or a gap"):
        read(content)
    assert read(content, keep_default_na=False)[1].tolist() == ["eu", word.lower(), "eu"]
    assert read(content, na_values=[word])[1].tolist() == ["eu", "eu"]
    assert capsys.readouterr().out.endswith("birds.csv: set aside 2 of 4 rows: 2 had no 'sex'\n")


@pytest.mark.parametrize("codes", [("010", "10"), ("1.1", "1.10"), (10**18 + 1, 10**18 + 2)])
def test_categories_that_the_model_would_merge_are_refused(read, codes):
    with pytest.raises(ValueError, match=r"row 3, column 'isle'.*one category"):
        read("mass,isle\n" + "".join(f"1,{code}\n" for code in codes))


def test_a_real_name_may_end_like_a_duplicate_and_have_an_accent(tmp_path):
    (path := tmp_path / "air.csv").write_text("Title\npm2,pm2.1,a\u0302ge\n1,2,3\n", "utf-8")
    X, y = read_table(path, ["pm2", "pm2.1", "âge"], [], "âge", skiprows=1)
    assert (X.to_numpy().tolist(), y.tolist()) == ([[1, 2]], [3])


@pytest.mark.parametrize("closer", ['"text', 'text 6"', "text", '"Hot, rich"'])
@pytest.mark.parametrize("line", ["{text},{verdict}", "{verdict},{text}", "{text}, {verdict}"])
def test_a_quote_that_swallows_rows_is_refused(texts, line, closer):
    cells = [("text", "verdict"), ("a", "good"), ("b", "bad"), ('"open', "good"), ("c", "bad")]
    lines = [line.format(text=text, verdict=verdict) for text, verdict in [*cells, (closer, "bad")]]
    with pytest.raises(ValueError, match=r"quotation mark.*quoting=3"):
        texts("\n".join(lines))
    if "," not in closer:
        assert texts("\n".join(lines), quoting=3)[1] == [1, 0, 1, 0, 0]


def test_a_text_of_several_lines_is_not_taken_for_rows(texts):
    text = "Came on May 5, 2020\nCheap, good\n\nbut slow"
    assert texts(f'text,verdict\n"{text}",good\nb,bad\n') == ([text, "b"], [1, 0])


def test_copies_take_their_commonest_label_and_every_row_is_accounted_for(texts, capsys):
    rows = ["a,bad", "A,good", "a ,good", "b,good", "b,bad", "007,bad", "7,good", "c,", ",bad"]
    found, y = texts("\n".join(["text,verdict", *rows]))
    assert ([text.lower() for text in found], y) == (["a", "007", "7"], [1, 0, 1])
    assert capsys.readouterr().out == (
        "remarks.csv: set aside 6 of 9 rows: 1 had no 'verdict'; 1 had no text; 2 were copies of a "
        "text whose labels were tied; 2 were copies of a text that was kept\n"
    )


def test_ids_are_compared_as_they_are_written(texts):
    ids = [10**18 + 1, 10**18 + 2, "aB", "Ab", "01", "1", "1.0", "1.1", "1.10", "NA"]
    content = "text,verdict,id\n" + "".join(f"t{i},good,{name}\n" for i, name in enumerate(ids))
    assert len(texts(content, document="id")[0]) == 9
    with pytest.raises(ValueError, match="rounded"):
        texts(content + "u,bad,2.02612E+17\n", document="id")


def test_a_third_class_is_taken_or_set_aside_as_the_message_says(texts):
    content = "text,verdict\na,good\nb,Neutral\nc,None\n"
    assert texts(content, ("none", "good", "neutral"))[1] == [1, 2, 0]
    with pytest.raises(ValueError, match="na_values=") as caught:
        texts(content)
    advice = literal_eval(str(caught.value).partition("na_values=")[2])
    assert texts(content, na_values=advice) == (["a"], [1])
