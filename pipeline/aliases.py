"""The paths that earlier releases had, which programs may still import. An old path gives the very same module."""

import importlib
import importlib.machinery
import pkgutil
import sys
from types import ModuleType

# Within `pipeline`: where each module is now, and each `module:name` that did not move with its module.
ALIASES = {
    "batch.atomic": "batch.storage.atomic",
    "batch.crew": "batch.backends.crew",
    "batch.dask": "batch.backends.dask",
    "batch.folder": "batch.storage.folder",
    "batch.hooks": "games",
    "batch.intake": "batch.storage.intake",
    "batch.manifest": "batch.storage.manifest",
    "batch.merge": "batch.storage.merge",
    "batch.plan": "batch.backends.plan",
    "batch.play": "batch.backends.play",
    "batch.progress": "batch.backends.progress",
    "batch.run": "batch.storage.run",
    "batch.runner": "batch.backends.dispatch",
    "batch.slurm": "batch.backends.slurm",
    "batch.store": "batch.storage.store",
    "batch.survey": "batch.storage.survey",
    "batch.tables": "batch.storage.tables",
    "batch.verify": "batch.storage.check",
    "batch.verify:verify": "batch.storage.check:check_storage",
    "batch.workers": "batch.backends.workers",
    "cachex.agent": "cachex.agents.agent",
    "cachex.check": "cachex.runs.check",
    "cachex.check:check_run": "check:check_games",
    "cachex.drawing": "cachex.board.drawing",
    "cachex.engine.bench": "cachex.bench.engine",
    "cachex.engine.fitting": "cachex.training.fitting",
    "cachex.engine.searcher": "cachex.engine.search",
    "cachex.engine.searcher:Searcher": "cachex.engine.search:Search",
    "cachex.engine.selfplay": "cachex.training.selfplay",
    "cachex.engine.training": "cachex.training.rounds",
    "cachex.game": "cachex.board.rules",
    "cachex.gamelog": "cachex.board.gamelog",
    "cachex.human": "cachex.agents.human",
    "cachex.inkernel": "cachex.play.inkernel",
    "cachex.match": "cachex.play.match",
    "cachex.paths": "cachex.board.paths",
    "cachex.peer_timing": "cachex.bench.peer_timing",
    "cachex.players": "cachex.agents.course",
    "cachex.printout": "cachex.results.printout",
    "cachex.ratings": "cachex.results.ratings",
    "cachex.referee": "cachex.play.referee",
    "cachex.referee:Settings": "cachex.play.referee:RefereeSettings",
    "cachex.replay": "cachex.runs.replay",
    "cachex.replay:replay": "replay:replay",
    "cachex.schedule": "cachex.runs.fixtures",
    "cachex.seat": "cachex.play.seat",
    "cachex.simple": "cachex.agents.simple",
    "cachex.specs": "cachex.agents.specs",
    "cachex.sprt": "cachex.results.sprt",
    "cachex.standings": "cachex.results.standings",
    "cachex.summary": "cachex.results.summary",
    "cachex.table": "cachex.runs.table",
    "cachex.tournament": "cachex.runs.job",
    "cachex.tournament:Settings": "cachex.runs.job:TournamentSettings",
    "dive.advice": "dive.players.advice",
    "dive.benchmark": "dive.bench",
    "dive.check": "dive.runs.check",
    "dive.check:check_run": "check:check_games",
    "dive.job": "dive.runs.job",
    "dive.learner": "dive.training.learner",
    "dive.player": "dive.players.player",
    "dive.record": "dive.board.record",
    "dive.replay": "dive.runs.replay",
    "dive.replay:replay": "replay:replay",
    "dive.rules": "dive.board.rules",
    "dive.schedule": "dive.players.schedule",
    "dive.screen": "dive.board.screen",
    "dive.settings": "dive.players.settings",
    "dive.settings:Settings": "dive.players.settings:DiveSettings",
    "dive.signature": "dive.signatures",
    "dive.statistics": "statistics.estimates",
    "dive.stored": "dive.runs.stored",
    "dive.summary": "dive.runs.summary",
    "dive.weights": "dive.players.weights",
    "hex.benchmark": "hex.bench.timings",
    "hex.benzene": "hex.bench.benzene",
    "hex.check": "hex.runs.check",
    "hex.check:check_run": "check:check_games",
    "hex.diagram": "hex.board.diagram",
    "hex.extract": "hex.automatic.extract",
    "hex.goal": "hex.automatic.goal",
    "hex.hdg": "hex.board.hdg",
    "hex.job": "hex.runs.job",
    "hex.manual.searcher": "hex.manual.background",
    "hex.manual.searcher:Searcher": "hex.manual.background:Background",
    "hex.proof": "hex.proofs.proof",
    "hex.prover": "hex.automatic.prove",
    "hex.prover:Settings": "hex.automatic.prove:ProveSettings",
    "hex.puzzles": "hex.board.puzzles",
    "hex.search": "hex.automatic.search",
    "hex.solver": "hex.automatic.solve",
    "hex.sources": "hex.board.sources",
    "hex.strategy": "hex.proofs.strategy",
    "hex.summary": "hex.runs.summary",
    "hex.weights": "hex.automatic.weights",
    "report.cachex": "cachex.report.contents",
    "report.cachex_charts": "cachex.report.charts",
    "report.difference": "statistics.difference",
    "report.dive": "dive.report.contents",
    "report.dive_charts": "dive.report.charts",
    "report.dive_scores": "dive.report.scores",
    "report.hex": "hex.report.contents",
}


class OldPaths:
    """A finder and loader for `sys.meta_path`."""

    def find_spec(self, name: str, path: object, target: object = None) -> importlib.machinery.ModuleSpec | None:
        top, _, old = name.partition(".")
        if top != "pipeline" or old not in ALIASES:
            return None
        return importlib.machinery.ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        old = placeholder.__name__.removeprefix("pipeline.")
        module = importlib.import_module(f"pipeline.{ALIASES[old]}")
        for then, now in ALIASES.items():
            if then.startswith(f"{old}:"):
                setattr(module, then.partition(":")[2], pkgutil.resolve_name(f"pipeline.{now}"))
        sys.modules[placeholder.__name__] = module  # an import gives whatever it then finds here
