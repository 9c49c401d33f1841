import gzip

import numpy as np
import pytest

from substitution_guard.errors import BadInput
from substitution_guard.evaluation.papers.tables import find_tables, read_table

CSV = "size,colour,class\n1.5,red,yes\n?,dark blue,no\n3,?,yes\n"
ARFF = """% A comment
@RELATION things
@attribute 'the size'\tinteger [1,10]
@attribute colour { red,  'dark blue'}
@attribute class {no, yes}
@data
1.5, red, yes
?,'dark blue',no
% Another
3,?,yes
4,red,?
"""
SAME = {
    "plain.csv": CSV,
    "zipped.CSV.gz": CSV,
    "windows.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "semicolons.csv": CSV.replace(",", ";").replace("size", '"size, in cm, or so"'),
    "european.csv": CSV.replace(",", ";").replace(".", ","),
    "tabs.tsv": CSV.replace(",", "\t"),
    "padded.csv": "\n" + CSV.replace(",", " , ").replace("\n", "\n\n"),
    "empty.csv": CSV.replace("?", ""),
    "r.csv": CSV.replace("?", "NA"),
    "trailing.csv": CSV.replace("\n", ",\n") + ",,,\n",
    "indexed.csv": ",size,colour,class\n0,1.5,red,yes\n1,,dark blue,no\n2,3,,yes\n",
    "plain.arff": ARFF,
    "windows.arff.gz": "\ufeff" + ARFF.replace("\n", "\r\n"),
}
BAD = {
    "empty.csv": ("", "line 1: the file is empty"),
    "header.csv": ("a,class\n", "line 1: no rows"),
    "short.csv": (CSV + "1,red\n", "line 5: 2 fields, but the header on line 1 has 3"),
    "headerless.csv": ("1,2,yes\n3,4,no\n", "line 1: expected column names"),
    "twice.csv": (CSV + CSV, "line 5: the header appears again"),
    "comma.csv": ("a;class\n1;x\n2,500;y\n", "line 3: '2,500' in column 'a' is not a plain number"),
    "typo.csv": (CSV + "l.5,red,no\n", "line 5: 'l.5' in column 'size'"),
    "latin.csv": (CSV + "1,caf\udce9,no\n", "line 5: not UTF-8"),
    "level.arff": (ARFF + "1,'50%',no\n", "line 12: Data value 50% not found"),
    "number.arff": (ARFF + "x,red,no\n", "line 12: Invalid numerical value"),
    "cut.arff": (ARFF + "1,red\n", "line 12: Bad @DATA"),
    "bare.arff": ("@relation r\n@attribute\n", "line 2: "),
}


def write(path, text):
    data = text.encode(errors="surrogateescape")
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


@pytest.mark.parametrize("name", SAME)
def test_a_table_reads_the_same_however_it_was_saved(name, tmp_path):
    table = read_table(write(tmp_path / name, SAME[name]))
    np.testing.assert_equal(table.rows, [[1.5, 0], [np.nan, 1], [3, np.nan]])
    assert (table.nominal, table.labels) == ((1,), ("yes", "no", "yes"))


@pytest.mark.parametrize("name", BAD)
def test_a_fault_is_named_with_its_file_and_line(name, tmp_path):
    text, message = BAD[name]
    with pytest.raises(BadInput) as raised:
        read_table(write(tmp_path / name, text))
    assert f"{name}, {message}" in str(raised.value)


def test_levels_may_look_like_numbers_and_ranges(tmp_path):
    text = "doors,age,class\n2,10-19,a\n4,20-29,a\nmore,10-19,b\nmore,30-39,b\n"
    assert read_table(write(tmp_path / "cars.csv", text)).nominal == (0, 1)


def test_damaged_gzip(tmp_path):
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(CSV.encode())[:-9])
    with pytest.raises(BadInput, match="damaged gzip data"):
        read_table(tmp_path / "cut.csv.gz")


def test_finding_tables(tmp_path):
    with pytest.raises(BadInput, match=r"no \.arff or \.csv files"):
        find_tables(tmp_path)
    for name in ("heart.c.arff.gz", "iris.arff", "iris.csv", "notes.txt", "._iris.csv"):
        (tmp_path / name).touch()
    assert list(find_tables(tmp_path)) == ["heart.c", "iris", "iris.csv"]
