"""A key changes with all that a user's function depends on, and blocks cover each dataset once."""

import os
import sys
from pathlib import Path

import pytest

from deltac.study import blocks
from deltac.study.truths import read_truths, write_truths
from tests.study.running import planned, run, save

FUNCTIONS = {
    "model": "def f(u, x, y):\n    USE\n    return u, x, y",
    "censoring": "def f(u):\n    USE\n    return u",
    "methods": "def f(time, event, x, y):\n    USE\n    return {'pvalue': 1}",
}


def key(role="methods", **changes):
    setting = {role: {"code/m.py:f": 30} if role == "censoring" else "code/m.py:f"}
    return next(iter(planned(**setting | changes).by_key))


def follows(file, role="methods", **changes):
    keys = []
    for text in "1", "2", "1":
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_text(f"RARE = {text}\n")
        keys.append(key(role, **changes))
    assert keys[0] == keys[2]
    return keys[0] != keys[1]


@pytest.mark.parametrize("role", FUNCTIONS)
@pytest.mark.parametrize("use", ["open('code/helper.py').read()", "import helper"])
def test_a_models_laws_or_methods_helper(role, use):
    save("code/m.py", FUNCTIONS[role].replace("USE", use))
    assert follows("code/helper.py", role)


@pytest.mark.parametrize(
    "use, file, expected",
    [
        ("run(['Rscript', 'code/fit.R'])", "code/fit.R", True),
        ("os.system(f'Rscript code/fit.R {len(x)} > out.txt')", "code/fit.R", True),
        ("run(['Rscript', Path(__file__).with_name('my fit.R')])", "code/my fit.R", True),
        ("np.loadtxt(Path(__file__).parent / 'data' / 'b.txt')", "code/data/b.txt", True),
        ("np.savetxt('out.txt', np.loadtxt('in.txt'))", "in.txt", True),
        ("d = pd.read_csv('in.csv'); d.to_csv('out.csv')", "in.csv", True),
        ("from tools.fit import cox", "code/tools/inner/cox.py", True),
        ("open('calls.txt', 'a').write('1')", "calls.txt", False),
        ("log = Path('calls.txt')\n    with log.open('a') as file: pass", "calls.txt", False),
        ("pass  # see notes.txt", "notes.txt", False),
        ("pass", "code/unused.py", False),
    ],
)
def test_the_files_that_the_code_names(use, file, expected):
    save("code/m.py", FUNCTIONS["methods"].replace("USE", use))
    assert follows(file) == expected


def test_what_an_r_script_reads_but_not_what_it_writes():
    save("code/m.py", FUNCTIONS["methods"].replace("USE", "run(['Rscript', 'code/fit.R'])"))
    Path("code/fit.R").write_text('source("code/more.R")\ncat(1, file = "calls.txt")\n')
    assert follows("code/more.R") and not follows("calls.txt")
    Path("code/more.R").write_text('beta <- read.csv("beta.csv")\n')
    assert follows("beta.csv")


@pytest.mark.parametrize("listed", ["data/1.txt", "data", "data/*.txt"])
def test_files_that_the_config_lists(listed):
    save("code/m.py", FUNCTIONS["methods"].replace("USE", "open(f'data/{len(x)}.txt')"))
    assert not follows("data/1.txt") and follows("data/1.txt", files=listed)


def test_a_file_that_an_option_names():
    save("code/m.py", "def f(time, event, x, y, table=''):\n    pass")
    assert follows("b.csv", methods={"code/m.py:f": {"table": "b.csv"}})


def test_another_function_in_the_file_counts_only_if_it_is_used():
    def key_with(other, use="pass"):
        save(
            "code/m.py", f'"""Has m.py:f."""\n{other}\n' + FUNCTIONS["methods"].replace("USE", use)
        )
        return key()

    first, second = "def g(): return 1", "import json\ndef g(): return json.dumps(2)  # new"
    assert key_with("") == key_with(first) == key_with(second)
    for use in "g()", "globals()['G'.lower()]()":
        assert key_with(first, use) != key_with(second, use)
    assert key_with("LIMIT = 1") != key_with("LIMIT = 2")


def plan(scenario, stored=(), cores=2, seconds=1.0):
    files = [Path(f"{block.name}.parquet") for block in stored]
    return blocks.plan(scenario, files, cores, lambda keys: seconds)


def assert_covers(scenario, planned_blocks):
    cells = len(scenario.cells)
    for key in scenario.by_key:
        own = [block for block in planned_blocks if key in block.keys]
        for cell in range(cells):
            replicates = [k for block in own for k in block.replicates(cell, cells)]
            assert replicates == list(range(len(replicates)))  # a stored block may hold more
            assert len(replicates) >= scenario.replicates


@pytest.mark.parametrize("cores", [2, 16])
@pytest.mark.parametrize("replicates, sizes", [(100, 1), (5000, 1), (3, 400)])
def test_a_slow_method_uses_every_core_in_short_blocks(cores, replicates, sizes):
    scenario = planned(replicates=replicates, n=list(range(10, 10 + sizes)))
    cut = plan(scenario, cores=cores)
    assert_covers(scenario, cut)
    assert len(cut) % cores == 0 and max(len(block.datasets) for block in cut) <= 180


def test_short_blocks_come_in_whole_rounds_only_where_nothing_else_can_fill_a_core():
    def count(seconds, is_alone):
        return len(blocks.plan(planned(), [], 2, lambda keys: seconds / 120, is_alone))

    assert [count(20, is_alone) for is_alone in (True, False)] == [4, 3]
    assert [count(1200, is_alone) for is_alone in (True, False)] == [8, 8]


def test_finished_blocks_are_kept_whatever_is_added_and_however_many_cores_there_are():
    before = plan(planned(replicates=500))
    finished = before[::2]
    methods = ["ipcw_analytic", "ipcw_jackknife", "harrell_kang"]
    scenario = planned(replicates=777, methods=methods)
    after = plan(scenario, finished, cores=5, seconds=0.3)
    assert_covers(scenario, after)
    assert set(finished) < set(after) and set(plan(scenario, after, cores=1)) == set(after)

    fewer = planned(replicates=123)
    assert_covers(fewer, plan(fewer, before))
    assert set(plan(planned(n=31), before)).isdisjoint(before)


Z_TEST = """
import os
from scipy.special import ndtr
def f(time, event, x, y):
    with open("calls.txt", "a") as calls:
        print(os.getpid(), file=calls)
    z = (np.mean(time, axis=1) - 0.8) * time.shape[1] ** 0.5
    return {"pvalue": 2 * ndtr(-abs(z))}
"""


def test_the_search_for_a_size_shares_its_cores_and_resumes():
    """The times are standard exponentials, so a shift of 0.2 needs about (2.8 / 0.2)² subjects."""
    save("m.py", Z_TEST)
    settings = {"parameters": {"tau": 1.5}, "censoring": {}, "n": {"power": 0.8}}
    settings["methods"] = [{"m.py:f": {"batch": True}}]
    scenario, truths, calls = planned(**settings), "results/truths/a.json", Path("calls.txt")

    def solved(cores):
        calls.write_text("")
        write_truths(scenario, truths, cores)
        return read_truths(scenario, truths)[0][0].n, calls.read_text().split()

    n, processes = solved(cores=2)
    assert n == pytest.approx(196, abs=12)
    assert len(set(processes)) > 1 or sys.platform != "linux"
    parts = sorted(Path("results/timings/a").iterdir())
    for part in parts[:5]:
        part.unlink()
    assert solved(cores=1) == (n, [str(os.getpid())] * 5)
    assert run(**settings).summary.n[0] == n and not any(part.exists() for part in parts)


@pytest.mark.parametrize("file", ["saved_fit.txt", "dump.csv", "writers/a.txt"])
def test_a_files_name_does_not_make_it_an_output(file):
    save("code/m.py", FUNCTIONS["methods"].replace("USE", f"path = {file!r}\n    np.loadtxt(path)"))
    assert follows(file)


def test_listed_files_leave_built_in_scenarios_alone():
    Path("note.txt").write_text("1")
    assert planned(files="note.txt").by_key.keys() == planned().by_key.keys()


def test_a_quick_run_keeps_the_long_one():
    run(replicates=60, seconds_a_dataset=1)
    stored = blocks.stored_in(Path("results/replicates/a"))
    quick = run(replicates=13).summary
    assert blocks.stored_in(Path("results/replicates/a")) == stored and len(stored) > 2
    assert quick.bias.tolist() == pytest.approx(run("b", replicates=13).summary.bias.tolist())
