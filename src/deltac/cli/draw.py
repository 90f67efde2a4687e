"""`deltac draw`."""

import sys
from argparse import Namespace

from deltac.study.datasets import draw_dataset


def run(arguments: Namespace) -> None:
    dataset = draw_dataset(arguments.cell, arguments.replicate, arguments.study)
    dataset.to_csv(sys.stdout, index=False, lineterminator="\n")
