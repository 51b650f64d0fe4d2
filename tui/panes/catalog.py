"""Every pane's class, by the name that commands use.

Each is imported only when it is first drawn, since loading them all would delay the first frame.
"""

from typing import Any

from .pane import Pane


def pane_class(name: str) -> type[Pane[Any]]:
    match name:
        case "calibration":
            from .examples.calibration import CalibrationPane as found
        case "confused":
            from .examples.confused import ConfusedPane as found
        case "fit":
            from .examples.fit import FitPane as found
        case "residuals":
            from .examples.fit import ResidualsPane as found
        case "roc":
            from .examples.roc import RocPane as found
        case "confusion":
            from .examples.confusion import ConfusionPane as found
        case "dependence":
            from .examples.dependence import DependencePane as found
        case "importance":
            from .examples.importance import ImportancePane as found
        case "examples":
            from .examples.examples import ExamplesPane as found
        case "map":
            from .examples.data_map import MapPane as found
        case "suspects":
            from .examples.suspects import SuspectsPane as found
        case "influence":
            from .examples.influence import InfluencePane as found
        case "slices":
            from .examples.slices import SlicesPane as found
        case "why":
            from .examples.why import WhyPane as found
        case "features":
            from .features.features import FeaturesPane as found
        case "maps":
            from .features.maps import MapsPane as found
        case "space":
            from .features.space import SpacePane as found
        case "stages":
            from .features.stages import StagesPane as found
        case "templates":
            from .features.templates import TemplatesPane as found
        case "findings":
            from .findings import FindingsPane as found
        case "graph":
            from .graph.graph import GraphPane as found
        case "network":
            from .graph.network import NetworkPane as found
        case "plot":
            from .graph.plot import PlotPane as found
        case "attention":
            from .language.attention import AttentionPane as found
        case "embeddings":
            from .language.embeddings import EmbeddingsPane as found
        case "probabilities":
            from .language.probabilities import ProbabilitiesPane as found
        case "samples":
            from .language.samples import SamplesPane as found
        case "tokens":
            from .language.tokens import TokensPane as found
        case "filters":
            from .layers.filters import FiltersPane as found
        case "memory":
            from .layers.memory import MemoryPane as found
        case "phrases":
            from .layers.phrases import PhrasesPane as found
        case "sliding":
            from .layers.sliding import SlidingPane as found
        case "words":
            from .layers.words import WordsPane as found
        case "boundary":
            from .overview.boundary import BoundaryPane as found
        case "chat":
            from .overview.chat import ChatPane as found
        case "conversation":
            from .overview.conversation import ConversationPane as found
        case "patterns":
            from .overview.patterns import PatternsPane as found
        case "gate":
            from .overview.gate import GatePane as found
        case "road":
            from .overview.road import RoadPane as found
        case "family":
            from .overview.family import FamilyPane as found
        case "loss":
            from .overview.loss import LossPane as found
        case "playground":
            from .playground.playground import PlaygroundPane as found
        case "points":
            from .playground.points import PointsPane as found
        case "candidates":
            from .runs.candidates import CandidatesPane as found
        case "changes":
            from .runs.changes import ChangesPane as found
        case "curves":
            from .runs.curves import CurvesPane as found
        case "runs":
            from .runs.runs import RunsPane as found
        case "blame":
            from .weights.blame import BlamePane as found
        case "bowl":
            from .weights.bowl import BowlPane as found
        case "contour":
            from .weights.contour import ContourPane as found
        case "layers":
            from .weights.layer_sizes import LayersPane as found
        case "units":
            from .weights.units import UnitsPane as found
        case "weights":
            from .weights.weights import WeightsPane as found
        case _:
            raise KeyError(name)
    return found
