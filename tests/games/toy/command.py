"""`python command.py FLAGS` is the toy's batch command, and `python command.py hexdive ...` knows the toy."""

import json
import sys

from jobs import hexdive, shell
from jobs.batch_options import batch_command, run_and_summarise
from pipeline.batch import Options, choose_seed
from tests.games.toy.job import Toy

app = shell.new_app()


@app.command()
@batch_command
def run_toy(toy: str = "{}", seed: int | None = None, *, batch: Options):
    run_and_summarise(Toy(**json.loads(toy), seed=choose_seed(seed, batch)), batch)


if __name__ == "__main__":
    if sys.argv[1:2] == ["hexdive"]:
        del sys.argv[1]
        hexdive.main()
    else:
        shell.run(app)
