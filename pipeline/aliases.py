"""The paths that earlier releases had, which programs may still import. An old path gives the very same module."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# Within `pipeline`: where each module is now, and each `module:name` that did not move with its module.
ALIASES = {
    "batch.atomic": "batch.storage.atomic",
    "batch.crew": "batch.backends.crew",
    "batch.dask": "batch.backends.dask",
    "batch.folder": "batch.storage.folder",
    "batch.hooks": "games",
    "batch.intake": "batch.storage.intake",
    "batch.job:BACKENDS": "batch.options:BACKENDS",
    "batch.job:MAX_JOBS": "batch.options:MAX_JOBS",
    "batch.job:MAX_SHARDS": "batch.options:MAX_SHARDS",
    "batch.job:Options": "batch.options:Options",
    "batch.job:with_flags": "batch.options:with_flags",
    "batch.manifest": "batch.storage.manifest",
    "batch.merge": "batch.storage.merge",
    "batch.plan": "batch.backends.plan",
    "batch.plan:CHUNK_SECONDS": "batch.job:Job.chunk_seconds",
    "batch.play": "batch.backends.play",
    "batch.progress": "batch.backends.progress",
    "batch.run": "batch.storage.run",
    "batch.runner": "batch.backends.dispatch",
    "batch.slurm": "batch.backends.slurm",
    "batch.slurm:Task": "batch.backends.slurm.queue:Task",
    "batch.store": "batch.storage.store",
    "batch.survey": "batch.storage.survey",
    "batch.tables": "batch.storage.tables",
    "batch.verify": "batch.storage.check",
    "batch.verify:verify": "batch.storage.check:check_storage",
    "batch.workers": "batch.backends.workers",
    "cachex.agent": "cachex.agents.agent",
    "cachex.bench:Bench": "cachex.bench.peers:Bench",
    "cachex.bench:Figure": "cachex.bench.peers:Figure",
    "cachex.check": "cachex.runs.check",
    "cachex.check:check_run": "check:check_games",
    "cachex.drawing": "cachex.board.drawing",
    "cachex.engine.bench": "cachex.bench.engine",
    "cachex.engine.fitting": "cachex.training.fitting",
    "cachex.engine.searcher": "cachex.engine.search",
    "cachex.engine.searcher:Searcher": "cachex.engine.search:Search",
    "cachex.engine.selfplay": "cachex.training.selfplay",
    "cachex.engine.training": "cachex.training.rounds",
    "cachex.engine.weights:VERSION": "cachex.engine.weights:FORMAT.version",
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
    "cachex.specs:Outside": "cachex.agents.outside:Outside",
    "cachex.sprt": "cachex.results.sprt",
    "cachex.standings": "cachex.results.standings",
    "cachex.summary": "cachex.results.summary",
    "cachex.table": "cachex.runs.table",
    "cachex.tournament": "cachex.runs.job",
    "cachex.tournament:MAX_OPENING": "cachex.runs.settings:MAX_OPENING",
    "cachex.tournament:Settings": "cachex.runs.job:TournamentSettings",
    "dive.advice": "dive.players.advice",
    "dive.advice:MAX_BYTES": "dive.board.positions:MAX_BYTES",
    "dive.benchmark": "dive.bench.players",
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
    "dive.summary:figure": "report.spelling:digits",
    "dive.training:CHART": "dive.training.rounds:CHART",
    "dive.training:CHECKPOINT": "dive.training.rounds:CHECKPOINT",
    "dive.training:CURVE": "dive.training.rounds:CURVE",
    "dive.training:FORMAT": "dive.training.rounds:FORMAT",
    "dive.training:MAX_STREAMS": "dive.training.rounds:MAX_STREAMS",
    "dive.training:Stage": "dive.training.rounds:Stage",
    "dive.training:WEIGHTS": "dive.training.rounds:WEIGHTS",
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
    "hex.manual.catalogue": "hex.manual.files.catalogue",
    "hex.manual.folder": "hex.manual.files.folder",
    "hex.manual.folder:DRAWN": "hex.manual.files.drawings:DRAWN",
    "hex.manual.goals": "hex.manual.tree.goals",
    "hex.manual.lemmas": "hex.manual.tree.lemmas",
    "hex.manual.position": "hex.manual.tree.position",
    "hex.manual.progress": "hex.manual.files.progress",
    "hex.manual.prover": "hex.manual.tree.prover",
    "hex.manual.questions": "hex.manual.search.questions",
    "hex.manual.searcher": "hex.manual.search.background",
    "hex.manual.searcher:Searcher": "hex.manual.search.background:Background",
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
    "report.boards:HEX": "hex.report.cards:GRID",
    "report.cachex": "cachex.report.contents",
    "report.cachex:FORFEIT_BYTES": "cachex.report.forfeits:MOST_BYTES",
    "report.cachex:Message": "cachex.report.forfeits:Message",
    "report.cachex:forfeit_messages": "cachex.report.forfeits:messages",
    "report.cachex_charts": "cachex.report.charts",
    "report.difference": "statistics.difference",
    "report.dive": "dive.report.contents",
    "report.dive_charts": "dive.report.charts",
    "report.dive_scores": "dive.report.scores",
    "report.dive_scores:FEWEST_PAIRS": "dive.runs.compare:FEWEST_PAIRS",
    "report.hex": "hex.report.contents",
    "report.viewer:factors": "dive.report.viewer:factors",
    "report.viewer:of_cachex": "cachex.report.viewer:view",
    "report.viewer:of_dive": "dive.report.viewer:view",
    "web.view:list_view": "web.lists:list_view",
}


_LOST_NAMES = {old.partition(":")[0] for old in ALIASES if ":" in old}


class OldPaths:
    """A finder for the head of `sys.meta_path`, and the loader of the modules that moved."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        top, _, old = name.partition(".")
        if top == "pipeline" and old in ALIASES:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if top == "pipeline" and old in _LOST_NAMES and (spec := PathFinder.find_spec(name, path)):
            spec.loader = _Stayed(name, str(spec.origin))
            return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        old = placeholder.__name__.removeprefix("pipeline.")
        module = importlib.import_module(f"pipeline.{ALIASES[old]}")
        _forward_lost_names(module, old)
        sys.modules[placeholder.__name__] = module  # an import gives whatever it then finds here


class _Stayed(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _forward_lost_names(module, module.__name__.removeprefix("pipeline."))


def _forward_lost_names(module: ModuleType, old: str) -> None:
    """Each is imported only when asked for, since its new home may import this module."""
    if old not in _LOST_NAMES:
        return
    otherwise = vars(module).get("__getattr__")

    def lost(name: str) -> object:
        if now := ALIASES.get(f"{old}:{name}"):
            return pkgutil.resolve_name(f"pipeline.{now}")
        if otherwise:
            return otherwise(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = lost
