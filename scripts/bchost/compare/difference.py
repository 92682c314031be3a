"""The call stacks of both sides of a case as one tree, in the unit of the judged figure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..annotate import stacks
from ..annotate.disassembly import Disassembler
from ..annotate.frames import Frame
from ..base.errors import BadInput
from ..results import Case, Metric, Run
from ..results.program import Program

SAMPLES = "samples"
STRING_WEIGHT = "string-weight"  # What the weighted count adds to the instructions.
TIMES = {"cycles", "ns", "ticks", "cpu_ns", "process_cpu_ns", "timer"}
DEVIATIONS = 3  # A smaller difference between sampled costs may well be luck.


@dataclass(slots=True)
class Cost:
    old: float = 0
    new: float = 0
    variance: float = 0  # What sampling adds to the change.

    def add(self, other: "Cost") -> None:
        self.old += other.old
        self.new += other.new
        self.variance += other.variance

    @property
    def change(self) -> float:
        return self.new - self.old

    def stands_out(self, least: float) -> bool:
        return abs(self.change) > max(least, DEVIATIONS * math.sqrt(self.variance))


@dataclass(eq=False, slots=True)
class Node:
    frame: Frame
    parent: "Node | None" = None
    own: Cost = field(default_factory=Cost)
    total: Cost = field(default_factory=Cost)
    width: float = 0  # The sum of its stacks, each on its dearer side.
    children: dict[Frame, "Node"] = field(default_factory=dict)

    def walk(self) -> Iterator[tuple["Node", int]]:
        """Itself at depth 0, and then each node before its children, of which the widest leads."""
        waiting = [(self, 0)]
        while waiting:
            node, depth = waiting.pop()
            yield node, depth
            waiting += [(child, depth + 1)
                        for child in sorted(node.children.values(), key=lambda each: each.width)]


class NoProgram(Exception):
    pass


class Source:
    """Where one side's stacks get their names. Nothing is read until a case needs it."""

    def __init__(self, name: str, runs: list[Run]) -> None:
        self.name, self.run = name, runs[-1]

    @cached_property
    def disassembler(self) -> Disassembler:
        try:
            return Disassembler(Program(self.run))
        except BadInput as error:
            raise NoProgram(f"the program of build {self.run.build_id[:12]} is not with the "
                            f"{self.name} results") from error


def event_of(case: Case, metric: Metric) -> str | None:
    """The event whose stacks speak for the metric. Those of instructions do not explain a time."""
    events = stacks.events(case)
    if metric.key in events:
        return metric.key
    sampled_on = case.record.get("code", {}).get("profile", {}).get("event")
    fits = sampled_on == metric.key or {sampled_on, metric.key} <= TIMES
    return SAMPLES if SAMPLES in events and fits else None


def _add(root: Node, tree: stacks.Node, unit: Cost) -> None:
    """`unit` is what one of the tree's amounts stands for."""
    waiting = [(root, tree)]
    while waiting:
        node, added = waiting.pop()
        if own := added.own:
            node.own.add(Cost(own * unit.old, own * unit.new, own * unit.variance))
        for frame, child in added.children.items():
            if frame not in node.children:
                node.children[frame] = Node(frame, node)
            waiting.append((node.children[frame], child))


def _trees(boots: list[Case], source: Source, metric: Metric,
           figure: float) -> tuple[list[stacks.Node], float, float]:
    """One side's trees, and the cost and the variance that each of their amounts stands for."""
    events = [(case, event) for case in boots if (event := event_of(case, metric))]
    if metric.repeats_exactly and not metric.varies:
        del events[:-1]
    weights = [(case, STRING_WEIGHT) for case, event in events
               if event == "instructions" and STRING_WEIGHT in stacks.events(case)]
    profiles = [stacks.read(case, source.disassembler, event) for case, event in events + weights]
    trees = [profile.root for profile in profiles]
    if profiles[0].source != "sampled":
        return trees, 1 / len(events), 0
    each = figure / (sum(tree.total for tree in trees) or 1)
    return trees, each, each ** 2 / profiles[0].divisor


def tree(old: list[Case], new: list[Case], sources: tuple[Source, Source], metric: Metric,
         figures: tuple[float, float]) -> Node:
    """Each side needs a boot that has stacks for the metric."""
    root = Node(Frame("all"))
    for is_new, side in enumerate(zip((old, new), sources, figures)):
        boots, source, figure = side
        trees, each, variance = _trees(boots, source, metric, figure)
        for added in trees:
            _add(root, added, Cost(each * (not is_new), each * is_new, variance))
    for node, _ in reversed(list(root.walk())):
        node.total.add(node.own)
        node.width += max(node.own.old, node.own.new)
        if node.parent:
            node.parent.total.add(node.total)
            node.parent.width += node.width
    return root
