from collections import Counter

from tests.games.toy.job import scores


def check_rows(run, numbers, fault):
    for rows in run.batches(["game", "score"], within=numbers):
        games = rows["game"].to_numpy()
        for game in games[scores(run.seed, games) != rows["score"].to_numpy()]:
            fault(f"game {game}: wrong score")
    return Counter(games=len(numbers))


def checked(run, counts):
    return f"{counts['games']} games"


def recognises(text):
    return text.startswith("toy:")


def check_file(path, fault):
    if "good" not in path.read_text():
        fault("not good")
    return "a toy file"
