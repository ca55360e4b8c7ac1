def contents(runs):
    return {"means": [shown.summary["mean"] for shown in runs]}
