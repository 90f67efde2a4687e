"""The whole `deltac` command, from start to exit."""

import tempfile
from contextlib import chdir

from benchmarks.timing import designed, program, shown
from deltac.output.markup import Table

OUTCOME = "compare d.csv --time time --event event"
SCORES = f"{OUTCOME} --scores x y"
RISKS = f"{OUTCOME} --scores p q --horizon 1 --measure all --threshold 0.3"
COMMANDS = {
    "compare": SCORES,
    "with --plot": f"{SCORES} --plot a.png",
    "with --periods, --by and --output": f"{SCORES} --periods --by male --output a.xlsx",
    "with weights, strata, clusters": f"{SCORES} --weights weight --strata centre --cluster family",
    "with --censoring-covariates": f"{SCORES} --censoring-covariates age male",
    "with --method harrell_kang": f"{SCORES} --method harrell_kang",
    "with --method ipcw_perturbation": f"{SCORES} --method ipcw_perturbation",
    "with --method harrell_bootstrap": f"{SCORES} --method harrell_bootstrap",
    "with two --model": f"{OUTCOME} --model a=age,male --model b=age,male,x",
    "with --measure all": RISKS,
    "with --measure all and --plot": f"{RISKS} --plot a.png",
    "auc, with --cutoffs": "auc d.csv --truth event --scores x y --cluster family --cutoffs 0",
}


def commands():
    rows = [[name] for name in COMMANDS]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for n in 1000, 10**6:
            designed(n).loc[:, "age":].round(6).to_csv("d.csv", index=False)
            for row, words in zip(rows, COMMANDS.values(), strict=True):
                runs = [program("deltac", *words.split())]
                runs += [program("deltac", *words.split()) for _ in range(2 * (runs[0][0] < 10))]
                row.append(shown(min(runs)[0]))
                row += [f"{runs[-1][1]:,.0f} MB"] * (n == 10**6)
    help_time = min(program("deltac", "--help")[0] for _ in range(5))
    caption = (
        f"On a CSV file of thirteen columns, with both cores. --help takes {shown(help_time)}."
    )
    return Table(caption, ["Command", "n = 1,000", "n = 1,000,000", "Peak memory there"], rows)
