"""CSV: a table of poses whose columns are found by name."""

from ...scene.scene import Scene
from ..exchange import Source, Survey
from .reading import read_table, survey_table
from .sheet import Dialect


def read(source: Source) -> Scene:
    return read_table(source, Dialect())


def survey(source: Source) -> Survey:
    return survey_table(source, Dialect())
