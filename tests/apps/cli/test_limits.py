"""Past a limit, or when the machine fails, the command gives one plain message.

Each runs in a process of its own that may have only 4 GB.
"""

import gzip
import resource
import subprocess
import sys

import pytest

from pyid3 import DataError, query

ROWS = b"1,2,3,4,5,6,7,8,9,k\n" * 100_000


def message_of(*arguments, stdout=subprocess.PIPE, memory=4 << 30):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    command = [sys.executable, "-m", "pyid3", *map(str, arguments)]
    result = subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, text=True, preexec_fn=cap
    )
    [message] = [
        line for line in result.stderr.splitlines() if not line.startswith(("note:", " "))
    ][:1]
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    assert "Exception" not in result.stderr
    return message


@pytest.mark.thorough
def test_a_gzip_file_that_expands_to_5_gb(write):
    assert "unpack to 1 GB" in message_of("learn", write("t.csv.gz", gzip.compress(ROWS) * 2500))


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "head", "rows"),
    [
        ("t.csv.gz", b"a,b,c,d,e,f,g,h,i,y\n", ROWS),
        ("t.txt.gz", b"a b c d e f g h i y\n", ROWS.replace(b",", b" ")),
        (
            "t.arff.gz",
            b"".join(b"@attribute a%d string\n" % n for n in range(10)) + b"@data\n",
            ROWS,
        ),
    ],
    ids=["csv", "blanks", "arff"],
)
def test_60_million_cells(write, name, head, rows):
    path = write(name, gzip.compress(head) + gzip.compress(rows) * 60)
    assert "limited to 50,000,000 cells" in message_of("learn", path)


def test_a_file_too_large_for_the_memory(tmp_path):
    with (path := tmp_path / "t.csv").open("wb") as file:
        file.truncate(5 << 30)
    assert "not enough memory" in message_of("learn", path)


@pytest.mark.thorough
def test_a_model_300_000_deep(write):
    head = "pyid3_model(1). attribute(x, continuous). target(y, discrete([k])). tree("
    tree = "branch(lt(attr(1), 1), leaf(k, 1), " * 300_000 + "leaf(k, 1)" + ")" * 300_000
    path = write("m.pl", f"{head}{tree}).")
    assert "limited to terms 5,000 deep" in message_of("predict", path, "golf")
    with pytest.raises(DataError, match="5,000 levels"):
        query("load_model(File, _)", File=str(path))


@pytest.mark.parametrize("arguments", [["learn", "golf"], ["predict", "m.pl", "golf"], ["--help"]])
def test_output_to_a_full_device(arguments, run):
    run("learn", "golf", "-o", "m.pl")
    with open("/dev/full", "w") as full:  # noqa: PTH123
        message = message_of(*arguments, stdout=full)
    assert message == "pyid3: cannot write the output: No space left on device"


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\n\n"])
def test_an_empty_file(write, content):
    assert "the file is empty" in message_of("learn", write("t.csv", content))
