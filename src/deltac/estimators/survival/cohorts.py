"""A batch of cohorts laid out in time order, which is what every sweep reads."""

from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.sorting import sort_rows


class Cohorts(NamedTuple):
    """Arrays of replicates × subjects, sorted by time, with events ahead of tied censorings.

    Subjects with one time and one status form a block. An event is comparable with exactly the
    subjects that stand after its block.
    """

    time: Floats
    event: Flags
    block_start: Indices
    block_end: Indices
    partners: Floats  # comparable pairs that the subject leads: 0 if censored or past the horizon
    order: Indices  # where each subject stood in the input
    scores: Floats  # one such array for each score, in input order
    ranks: Indices  # likewise, in time order: 0, 1, 2, … with equal ranks for ties


def arrange(time: Floats, event: Flags, scores: Floats, horizon: float) -> Cohorts:
    order, time = sort_rows(time, event)
    ranks = _ranks(*sort_rows(scores.reshape(-1, time.shape[1])), order)
    return Cohorts(time, *_blocks(order, time, event, horizon), order, scores, ranks)


@kernel
def _blocks(
    order: Indices, time: Floats, unsorted_event: Flags, horizon: float
) -> tuple[Flags, Indices, Indices, Floats]:
    rows, n = time.shape
    event, partners = np.empty((rows, n), np.bool_), np.empty((rows, n))
    start, end = np.empty((rows, n), np.uint32), np.empty((rows, n), np.uint32)
    for row in range(rows):
        first, last_time, last_event = 0, np.nan, False
        for k in range(n):
            is_event = unsorted_event[row, order[row, k]]
            first = first if (time[row, k] == last_time) & (is_event == last_event) else k
            event[row, k], start[row, k] = is_event, first
            last_time, last_event = time[row, k], is_event
        after = n
        for k in range(n - 1, -1, -1):
            end[row, k] = after
            after = k if start[row, k] == k else after
        for k in range(n):
            partners[row, k] = (n - end[row, k]) * (event[row, k] & (time[row, k] <= horizon))
    return event, start, end, partners


@kernel
def _ranks(score_order: Indices, sorted_score: Floats, time_order: Indices) -> Indices:
    """The sorted scores hold every replicate of one score, then every replicate of the next."""
    rows, n = time_order.shape
    in_input_order = np.empty(n, np.uint32)
    ranks = np.empty((len(sorted_score) // rows, rows, n), np.uint32)
    for line in range(len(sorted_score)):
        score, row = divmod(line, rows)
        rank, previous = 0, sorted_score[line, 0]
        for k in range(n):
            rank += sorted_score[line, k] != previous
            in_input_order[score_order[line, k]] = rank
            previous = sorted_score[line, k]
        for k in range(n):
            ranks[score, row, k] = in_input_order[time_order[row, k]]
    return ranks
