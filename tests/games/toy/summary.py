def summarise(run):
    totals = [(len(rows), rows["score"].to_numpy().sum()) for rows in run.batches(["score"])]
    games = sum(count for count, _ in totals)
    return {"games": games, "mean": sum(total for _, total in totals) / games if games else float("nan")}


def show(summary):
    print(f"{summary['games']} toy games")


def headline(summary):
    return f"mean {summary['mean']:.0f}"


def table(run, summary):
    return [("name", "games", "loss"), ("=toy", summary["games"], -1.5)]
