"""Pairing as many vertices of a graph as can be paired, by Edmonds' blossom algorithm."""

from collections import deque
from collections.abc import Sequence

FREE = -1


def largest_matching(choices: Sequence[Sequence[int]]) -> list[int]:
    """Each vertex's mate, or FREE. `choices[v]` lists v's neighbours, best first.

    Vertices choose in order. Their pairs are then broken up only where that lets another vertex be paired.
    """
    mate = [FREE] * len(choices)
    for vertex, wanted in enumerate(choices):
        if mate[vertex] == FREE and (other := next((v for v in wanted if mate[v] == FREE), FREE)) != FREE:
            mate[vertex], mate[other] = other, vertex
    for vertex in range(len(choices)):
        if mate[vertex] == FREE:
            _Tree(choices, mate, vertex).augment()
    return mate


class _Tree:
    """The paths from a free vertex whose edges are by turns outside the matching and in it."""

    def __init__(self, choices: Sequence[Sequence[int]], mate: list[int], root: int) -> None:
        self.choices, self.mate = choices, mate
        self.parent = [FREE] * len(mate)
        self.base = list(range(len(mate)))  # an odd cycle, or blossom, acts as the one vertex at its base
        self.outer, self.waiting = {root}, deque([root])  # those at an even distance from the root

    def augment(self) -> None:
        """If such a path reaches another free vertex, swap its edges, which makes one pair more."""
        while self.waiting:
            vertex = self.waiting.popleft()
            for other in self.choices[vertex]:
                if self.base[vertex] == self.base[other] or self.mate[vertex] == other:
                    continue
                if other in self.outer:
                    self._shrink(vertex, other)
                elif self.parent[other] == FREE:
                    self.parent[other] = vertex
                    if self.mate[other] == FREE:
                        return self._swap(other)
                    self._reach(self.mate[other])

    def _reach(self, vertex: int) -> None:
        if vertex not in self.outer:
            self.outer.add(vertex)
            self.waiting.append(vertex)

    def _swap(self, end: int) -> None:
        while end != FREE:
            before = self.parent[end]
            following = self.mate[before]
            self.mate[end], self.mate[before] = before, end
            end = following

    def _bases_to_root(self, vertex: int) -> list[int]:
        bases = [self.base[vertex]]
        while self.mate[bases[-1]] != FREE:
            bases.append(self.base[self.parent[self.mate[bases[-1]]]])
        return bases

    def _shrink(self, one: int, other: int) -> None:
        """An edge between two outer vertices closes a blossom, which a path may go round either way."""
        above = set(self._bases_to_root(one))
        base = next(each for each in self._bases_to_root(other) if each in above)
        petals = set()
        for vertex, across in ((one, other), (other, one)):
            while self.base[vertex] != base:
                petals |= {self.base[vertex], self.base[self.mate[vertex]]}
                self.parent[vertex], across = across, self.mate[vertex]
                vertex = self.parent[across]
        for vertex, own in enumerate(self.base):
            if own in petals:
                self.base[vertex] = base
                self._reach(vertex)
