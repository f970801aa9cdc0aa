"""One job of the benchmark."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Job:
    """`prepare(round)` makes the input, a different one for each round so that no cache can answer.

    `ours` and `peer` take that input and return a small answer; each is timed in a process of its own.
    `agree(ours, peer, input)` asserts that the last round's answers agree, and says how closely.
    The goal is `times_faster` than the peer or, for a job without a peer, a time below `seconds`.
    """

    name: str
    prepare: Callable[[int], Any]
    ours: Callable[[Any], Any]
    agree: Callable[[Any, Any, Any], str]
    peer_name: str = ""
    peer: Callable[[Any], Any] | None = None
    times_faster: float | None = None
    seconds: float | None = None
    rounds: int = 5
