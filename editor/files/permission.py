"""Asks before linked files from outside the scene's folder are passed on."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from ...model.formats.inputs import Inputs, OutsideFolderError, listed
from ..widgets.job import run_job
from ..widgets.message_boxes import ask

Result = TypeVar("Result")


def may_use(window: QWidget, error: OutsideFolderError) -> bool:
    """Whether the user allows the files that this error names."""
    question = "The scene links files from outside its own folder, which you did not import:"
    risk = "Anyone who gets the result could see what they hold. Use them?"
    text = "\n\n".join([question, listed(error.files, "\n", most=12), risk])
    return ask(window, text, "Cancel", "Cancel", risky="Use Them") == "Use Them"


def run_permitted(
    window: QWidget, inputs: Inputs, text: str, work: Callable[[], Result]
) -> Result | None:
    """Like `run_job`, but ask if the work needs outside files. An answer of yes is remembered."""
    while True:
        try:
            return run_job(window, text, work)
        except OutsideFolderError as error:
            if not may_use(window, error):
                return None
            inputs.allow(error.files)
