"""Finding agents' games in a stored run."""

from pipeline.batch import Numbers, Run
from pipeline.cachex.runs.fixtures import STRIDE, first_number
from pipeline.errors import InputError


def names_of(run: Run) -> list[str]:
    """The agents in the order of their places. One that was withdrawn keeps its place."""
    return [agent["name"] for agent in run.growing["agents"]]


def games_of(run: Run, agent: str, opponent: str | None = None) -> Numbers:
    """The numbers of an agent's stored games, or of those against one opponent."""
    names = names_of(run)
    for name in (agent, opponent):
        if name is not None and name not in names:
            raise InputError(f"has no agent named {name}", run.path)
    place = names.index(agent)
    others = range(len(names)) if opponent is None else [names.index(opponent)]
    starts = (first_number(place, other) for other in others if other != place)
    return run.done & Numbers((start, start + STRIDE) for start in starts)
