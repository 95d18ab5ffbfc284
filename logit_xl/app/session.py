"""The one message that the page sends, and its reply. Nothing here knows how they travel."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from logit_xl.app.blocks import Block, Group, Paragraph, as_json, notice
from logit_xl.app.downloads import DOWNLOADS
from logit_xl.app.edits import EDITS, Edit
from logit_xl.app.refusals import or_refusal, refusal_notice, words_of
from logit_xl.app.screens.columns import columns
from logit_xl.app.screens.data import data
from logit_xl.app.screens.decision import decision
from logit_xl.app.screens.questions import questions
from logit_xl.app.screens.subgroups import subgroups
from logit_xl.app.screens.summary import summary
from logit_xl.app.screens.tables import tables
from logit_xl.app.screens.take_away import take_away
from logit_xl.app.screens.what_if import what_if
from logit_xl.app.shelf import NotHeldError, Shelf
from logit_xl.app.study import Source, Study, read_study
from logit_xl.app.view import Memory, View
from logit_xl.errors import LogitError

Message = dict[str, Any]
SCREENS: dict[str, Callable[[View], Iterable[Block]]] = {
    screen.__name__: screen
    for screen in (data, columns, questions, summary, what_if, subgroups, tables, decision, take_away)
}


@dataclass
class Reply:
    study: Study
    notices: list[Block] = field(default_factory=list)  # on the edits and the download
    blocks: list[Block] = field(default_factory=list)
    beside: list[Block] = field(default_factory=list)  # page one, next to the choices that change it
    model: str = ""  # the formula for the fitted model
    assumed: int = 0
    download: str = ""  # the name of the file that comes with the reply


def _fault(error: Exception) -> Group:
    if isinstance(error, MemoryError):
        return notice("There is not enough memory for this. Use fewer rows or columns.", "error")
    fault = f"{type(error).__name__}: {error}"
    return notice(f"logit_xl met a fault of its own, so it gives no numbers ({fault}).", "error")


class Session:
    """It holds only what can be had again: files, which the page can send, and results."""

    def __init__(self) -> None:
        self._shelf, self._memory = Shelf(), Memory()

    @np.errstate(all="ignore")
    def answer(
        self, request: Message, attachment: bytes | None, progress: Callable[[Message], None]
    ) -> tuple[Message, bytes | None]:
        """The reply and any download; or `needs`, a file to attach to the same request."""
        if attachment is not None:
            self._shelf.hold(Source(**request["attached"]), attachment)

        def step(name: str, can_pause: bool) -> None:
            progress({"step": name, "can_pause": can_pause})

        reply, content = Reply(read_study(request["study"])), None
        try:
            step("Reading the data", False)
            self._edit(reply, request.get("edits", ()))
            settings, is_paused = request.get("settings", {}), bool(request.get("paused"))
            view = View(reply.study, settings, self._shelf, self._memory, step, is_paused)
            if kind := request.get("save"):
                content = _save(reply, view, kind)
            _draw(reply, view, request["screen"])
        except NotHeldError as absent:
            return {"needs": as_json(absent.source)}, None
        except Exception as error:  # the page must stay usable, with the choices that led here
            reply.blocks = [_fault(error)]
        return as_json(reply), content

    def _edit(self, reply: Reply, edits: Iterable[Message]) -> None:
        for one in edits:
            edit = Edit(reply.study, self._shelf, one.get("about", ""), one.get("value"), one.get("entered"))
            try:
                reply.study = EDITS[one["name"]](edit)
            except LogitError as refusal:
                reply.notices.append(notice(f"{words_of(refusal)} Nothing was changed.", "error"))


def _save(reply: Reply, view: View, kind: str) -> bytes | None:
    try:
        saved = DOWNLOADS[kind](view)
    except LogitError as refusal:
        reply.notices.append(refusal_notice(refusal))
        return None
    notes = (Paragraph(note if isinstance(note, str) else words_of(note), "note") for note in saved.notes)
    reply.notices.append(Group("notice done", [Paragraph(f"Saved {saved.name}{saved.holds}."), *notes]))
    reply.download = saved.name
    return saved.content


def _draw(reply: Reply, view: View, screen: str) -> None:
    reply.blocks = or_refusal(SCREENS[screen](view))
    if screen == "data":  # which must not wait for a fit
        return
    with suppress(LogitError):
        reply.model, reply.assumed = view.analysis.formula, len(view.analysis.settled.assumptions)
    if view.study.model and (screen == "columns" or (screen == "questions" and reply.model)):
        reply.beside = or_refusal(summary(view))
