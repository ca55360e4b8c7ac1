"""Reading a proof out of the search's memory: as lines of text for a file, or as Steps for a proof by hand."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kernels.hex.memory import CASES, CUT, DEAD, HALF, JOIN, MIRROR, PAIR, RED, SPAN
from pipeline.hex.automatic.search import Search
from pipeline.hex.board.diagram import Cell, Node
from pipeline.hex.proofs import proof


class _Stored(NamedTuple):
    rule: int
    side: int
    words: list[int]
    needs: int
    carrier: int


class Extract:
    """The steps that some roots rest on. A key is 2 * step, plus 1 for its mirror image.

    `labels` has the keys that are written already, and gains the others. `images` of (0, 1) takes the roots both ways.
    """

    def __init__(
        self, search: Search, roots: Iterable[int], labels: dict[int, str] | None = None, images: Iterable[int] = (0,)
    ) -> None:
        self._goal, self._labels = search.goal, {} if labels is None else labels
        tables = search.tables
        rules, starts, ends, words = (tables[name].data for name in ("step_rule", "step_start", "step_parts", "word"))
        # A mirror step is only a pointer: it stands for its premise, seen the other way round.
        self._alias: dict[int, int] = {}
        seen, todo = set(), [2 * root + image for root in roots for image in images]
        while todo:
            key = todo.pop()
            if key not in seen:
                seen.add(key)
                step, flipped = key >> 1, key & 1
                if key in self._labels:
                    continue
                if rules[step] == MIRROR:
                    self._alias[key] = -2 * words[starts[step]] + 1 - flipped
                    todo.append(self._alias[key])
                else:
                    todo += [flipped - 2 * word for word in words[starts[step] : ends[step]] if word < 0]
        self._keys = sorted(key for key in seen if key not in self._labels)  # a step's premises are older than it is
        steps = np.unique(np.fromiter(seen, np.int64) >> 1)
        sides = (tables["step_goal"][steps] & 1).tolist()
        rows = zip(
            steps.tolist(), sides, search.masks("step_needs", steps), search.masks("step_carrier", steps), strict=True
        )
        self._stored = {
            step: _Stored(rules[step], side, words[starts[step] : ends[step]].tolist(), needs, carrier)
            for step, side, needs, carrier in rows
        }
        plain = list(range(len(self._goal.names)))
        self._images = [(plain, plain), self._goal.mirror or (plain, plain)]
        self._goals = tables["step_goal"].data
        self._route = functools.cache(self._goal.route)

    def label(self, step: int) -> str:
        """A root's label in `lines`, once those have been read."""
        return self._labels[2 * step]

    def lines(self, count: int = 0, prefix: str = "") -> Iterator[str]:
        """The text of a whole diagram's steps, numbered on from `count`."""
        labels = self._labels
        cell_names = [[proof.name_of(self._goal.names[node]) for node in images[RED]] for images in self._images]
        hop = functools.cache(lambda *where: " ".join(map(proof.name_of, self._hop(*where))))
        for key in self._keys:
            if key in self._alias:
                labels[key] = labels[self._alias[key]]
                continue
            flipped, step = key & 1, self._stored[key >> 1]
            names, words = cell_names[flipped], step.words
            if step.rule == JOIN:
                parts, here = ["join" if step.side == RED else "blue-join"], -1
                for word in words:
                    parts.append(labels[flipped - 2 * word] if word < 0 else hop(step.side, flipped, here, word))
                    here = self._far_end(-word, here) if word < 0 else word
                text = " ".join(parts)
            elif step.rule == CASES:
                text = self._cases_text(step, flipped, names)
            elif step.rule == HALF:
                nodes = [hop(step.side, flipped, -1, word) for word in words[:-1]]
                text = " ".join(["half", *nodes, labels[flipped - 2 * words[-1]]])
            elif step.rule == CUT:
                text = " ".join(["cut", *(names[node] for node in _members(step.needs))])
            else:
                cells = " ".join(names[word] for word in words[:-1])
                text = f"{'pair' if step.rule == PAIR else 'dead'} {cells} {labels[flipped - 2 * words[-1]]}"
            if step.rule not in (CUT, HALF) and (given := self._given(step)):
                text += " | given " + " ".join(names[node] for node in _members(given))
            count += 1
            labels[key] = f"#{prefix}{count}"
            yield f"{labels[key]} {text}"

    def step(self, root: int) -> proof.Step:
        made: dict[int, proof.Step] = {}
        for key in self._keys:
            made[key] = made[self._alias[key]] if key in self._alias else self._make(key, made)
        return made[2 * root]

    def _make(self, key: int, made: dict[int, proof.Step]) -> proof.Step:
        flipped, step = key & 1, self._stored[key >> 1]
        words, image = step.words, self._images[flipped][RED]

        def cell(node: int) -> Cell:
            return self._goal.cells[image[node] - self._goal.fixed]

        if step.rule == JOIN:
            chain: list[Node | proof.Step] = []
            here = words[0]
            for word in words[1:]:
                chain += [made[flipped - 2 * word]] if word < 0 else self._hop(step.side, flipped, here, word)
                here = self._far_end(-word, here) if word < 0 else word
            start = self._hop(step.side, flipped, -1, words[0])[0]
            return proof.join(start, *chain, side="red" if step.side == RED else "blue")
        if step.rule == CUT:
            return proof.cut(map(cell, _members(step.needs)))
        given = [*map(cell, _members(self._given(step)))]
        if step.rule == DEAD:
            return proof.dead(cell(words[0]), made[flipped - 2 * words[1]], given=given)
        if step.rule == PAIR or words[-1] >= 0:
            given += self._goal.played  # the search counts these stones as part of the board when it calls a cell dead
        if step.rule == PAIR:
            return proof.pair(cell(words[0]), cell(words[1]), made[flipped - 2 * words[2]], given=given)
        clauses = list(zip(words[::2], words[1::2], strict=True))
        threats = [(cell(move), made[flipped - 2 * word]) for move, word in clauses if word < 0]
        return proof.cases(threats, kills=[(cell(x), cell(word)) for x, word in clauses if word >= 0], given=given)

    def _cases_text(self, step: _Stored, flipped: int, names: list[str]) -> str:
        clauses: list[str] = []
        must_play = 0
        for node, word in zip(step.words[::2], step.words[1::2], strict=True):
            if word >= 0:
                clauses.append(f"if {names[node]} kill {names[word]}")
                must_play &= ~(1 << node)
                continue
            region = (self._stored[-word].carrier | 1 << node) & ~step.needs
            condition = ["if", *[names[x] for x in _members(must_play & ~region)]] if clauses else ["cases"]
            must_play = must_play & region if clauses else region
            clauses.append(" ".join([*condition, "play", names[node], self._labels[flipped - 2 * word]]))
        if must_play:
            clauses.append(" ".join(["aside", *[names[x] for x in _members(must_play)]]))
        return " | ".join(clauses)

    def _given(self, step: _Stored) -> int:
        """The stones that a step needs and its premises do not."""
        given = step.needs
        for word in step.words:
            if word < 0:
                given &= ~self._stored[-word].needs
            elif step.rule == JOIN:
                given &= ~(1 << word)
        return given

    def _far_end(self, step: int, here: int) -> int:
        one, other = divmod(self._goals[step] >> 1, SPAN)
        return one + other - here

    def _hop(self, side: int, flipped: int, here: int, there: int) -> list[Node]:
        """The diagram's nodes that take a chain on from `here`, which is -1 at its start."""
        image = self._images[flipped][side]
        if side != RED:
            return ["LR"[image[there]] if there < 2 else self._goal.names[image[there]]]
        if here < 0 or min(here, there) >= self._goal.fixed:
            return [self._goal.names[image[there]]]
        return self._route(image[here], image[there])


def _members(mask: int) -> list[int]:
    nodes = []
    while mask:
        nodes.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return nodes
