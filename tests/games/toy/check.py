from tests.games.toy.job import scores


def check_run(run, fault):
    for rows in run.batches(["game", "score"]):
        numbers = rows["game"].to_numpy()
        for number in numbers[scores(run.seed, numbers) != rows["score"].to_numpy()]:
            fault(f"game {number}: wrong score")
    return f"{len(run.done)} games"


def recognises(text):
    return text.startswith("toy:")


def check_file(path, fault):
    if "good" not in path.read_text():
        fault("not good")
    return "a toy file"
