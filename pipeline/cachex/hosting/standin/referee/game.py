from referee.board import Board  # type: ignore[import-not-found]

GAME_NAME = "Cachex"
COLOURS = ("red", "blue")
NUM_PLAYERS = 2

_ACTION_PLACE, _ACTION_STEAL = "PLACE", "STEAL"
_ACTION_TYPES = {(_ACTION_PLACE, int, int), (_ACTION_STEAL,)}
_PLAYER_TURN_ORDER = list(COLOURS)
_PLAYER_AXIS = {colour: axis for axis, colour in enumerate(COLOURS)}
_MAX_REPEAT_STATES, _MAX_TURNS = 7, 343

__all__ = ["COLOURS", "GAME_NAME", "NUM_PLAYERS", "Board", "Game", "IllegalActionException"]


class IllegalActionException(Exception):
    pass


class Game:
    """Often imported and seldom used."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise NotImplementedError("this agent needs the course's own referee folder beside its package")
