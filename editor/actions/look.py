"""View > Look: how the view through a camera is lit. A render starts from the same settings."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...render.look import MOST_STOPS
from .context import Context
from .record import Action, Menu

_STEP = 0.5  # stops


def _switch(field: str, text: str, tip: str) -> Action:
    def is_on(context: Context) -> bool:
        return getattr(context.canvas.display.look, field)

    def toggle(context: Context) -> None:
        look = replace(context.canvas.display.look, **{field: not is_on(context)})  # type: ignore[arg-type]
        context.canvas.update_display(look=look)

    return Action(f"look.{field}", text, toggle, tip=tip, checked=is_on)


def _expose(stops: float, context: Context) -> None:
    look = context.canvas.display.look
    exposure = float(np.clip(look.exposure + stops, -MOST_STOPS, MOST_STOPS))
    context.canvas.update_display(look=replace(look, exposure=exposure))
    context.workspace.status_message.emit(f"Exposure {exposure:+g} stops, through a camera")


LOOK_MENU = Menu(
    "Look",
    (
        _switch("studio", "&Studio Lighting", "Light what a camera sees as a render does"),
        _switch("ground", "&Ground and Shadows", "Cast shadows in what a camera sees"),
        Action("look.brighter", "&Raise the Exposure", partial(_expose, _STEP)),
        Action("look.darker", "&Lower the Exposure", partial(_expose, -_STEP)),
    ),
)
