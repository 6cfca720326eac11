"""One visitor: what she has set, her file, and the runs that follow from them."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gd.experiments.data import DataExperiment
from gd.experiments.settings import Settings
from gd.experiments.sharing import left_out, unpacked
from gd.experiments.source import Source
from gd.kinds import DoesNotApply, SettingError
from gd.tables import bytes_to_read
from gd.tables.messages import listed
from gd.ui.server.browsers import Browser
from gd.ui.server.budget import BUDGET, SMALL, NoRoom
from gd.ui.server.jobs import Job, job_for
from gd.ui.session.desk import Desk
from gd.ui.session.echoes import Echoes
from gd.ui.session.events import Complain, Event, LeaveOut, Load, Set, Upload, after
from gd.ui.session.links import Query, kept_of, load_of, query_of, shortened
from gd.ui.session.state import State, Values, matters
from gd.ui.session.uploads import OwnFile, digest_of

WORTH_KEEPING = 10  # seconds of training, past which only a shortage takes a run away


class Attempt(NamedTuple):
    """What a page's settings lead to."""

    job: Job[Any] | None  # after a refusal, the last run on the same data, if there is one
    refusals: Mapping[str, str] = {}  # by setting, in its control's words
    waiting: Mapping[str, str] = {}  # why each of these set values does not apply just now


@dataclass(eq=False)
class Visitor:
    state: State = field(default_factory=State)
    file: OwnFile | None = None
    desk: Desk = field(default_factory=Desk)
    jobs: dict[str, Job[Any]] = field(default_factory=dict)  # each page's last good one
    states: dict[str, State] = field(default_factory=dict)  # and the state that gave it
    echoes: Echoes = field(default_factory=Echoes)
    browser: Browser = field(default_factory=Browser.current)
    page: str = ""  # the one that she has open
    last_seen: float = field(default_factory=time.monotonic)
    drawings: int = 0  # of her page, under way
    is_resting: bool = False  # her page is to be drawn empty, once
    lost_file: str = ""  # the names of those that were dropped to free memory

    def send(self, event: Event) -> None:
        self.state = after(self.state, event)

    def open(self, page: str, query: Mapping[str, Any]) -> None:
        """Follow a link, or open a saved experiment."""
        query, file = unpacked(query), self.file
        if file and query.get("digest") == file.digest:
            self.send(load_of(page, query | {"file": file.name}, file.columns))
        else:
            self.send(load_of(page, query))

    def bring(self, page: str, name: str, data: bytes) -> None:
        """Take a file in place of any other. If a link named it, it is read as the link says."""
        asked, now = self.state.set_on(page), self.state.page(page)
        is_awaited = asked.get("digest") == digest_of(data)
        reading = DataExperiment[Any](reading=asked.get("reading", "") if is_awaited else "")
        self.read(page, name, data, reading.reading_options())
        if now.linked and asked.get("digest") and not is_awaited:
            other = "This is not the file that the link was made with, so the numbers differ."
            self.send(Complain(page, (other,)))
        elif now.awaited:
            self.open(page, now.awaited)

    def read(self, page: str, name: str, data: bytes, options: dict[str, Any]) -> None:
        self._drop_file()
        self.file = _read(name, data, options)
        self.send(Upload(page, self.file.settings()))

    def forget(self, page: str) -> None:
        self._drop_file()
        self.send(Upload(page, {}))

    def _drop_file(self) -> None:
        self.file, self.lost_file = None, ""
        self.jobs = {page: job for page, job in self.jobs.items() if job.source is None}

    @property
    def is_connected(self) -> bool:
        return self.browser.is_connected

    @property
    def is_drawing(self) -> bool:
        return self.drawings > 0

    def arrive(self, page: str) -> None:
        """She has asked for a page. A file that there was no room for gets another try."""
        self.page, self.last_seen = page, time.monotonic()
        if self.file and isinstance(self.file.problem, NoRoom):
            self.file = replace(self.file, problem=None)

    def vacate(self, with_file: bool, is_urgent: bool) -> bool:
        """Let go of her runs and her table, which can be made again; or even of her files."""
        jobs, file = list(self.jobs.values()), self.file
        if not (is_urgent or with_file) and any(job.spent > WORTH_KEEPING for job in jobs):
            return False
        holds_much = (file and file.source) or sum(job.nbytes for job in jobs) > SMALL / 2
        lost = ([file.name] if file else []) + self.desk.files if with_file else []
        if not (holds_much or lost or (jobs and not self.is_connected)):
            return False
        self.jobs = {}
        if lost:
            self.file, self.desk, self.lost_file = None, Desk(), listed(lost)
        elif file:
            self.file = OwnFile(file.name, file.data, file.digest, file.options)
        if self.page in Settings.by_page:  # its buttons hold on to the run until it is redrawn
            self.is_resting = True
            self.browser.redraw()
        return True

    def file_on(self, page: str) -> OwnFile | None:
        """Her file, if it is the one that this page asks for."""
        asked = self.state.set_on(page)
        if not (self.file and asked.get("digest") == self.file.digest):
            return None
        options = DataExperiment[Any](reading=asked.get("reading", "")).reading_options()
        is_unread = not (self.file.source or self.file.problem)
        if is_unread or options != self.file.options:  # a link may read it another way
            self.file = _read(self.file.name, self.file.data, options)
        return self.file

    def outcome(self, page: str) -> Attempt:
        """Start what a page's settings describe. What does not apply waits, and is not lost."""
        kind, source, waiting = Settings.by_page[page], None, dict[str, str]()
        if kind.opening and not (self.state.page(page).loads or self.state.set_on(page)):
            self.send(Load(page, kind.opening))
        if self.state.set_on(page).get("dataset") == "upload":
            file = self.file_on(page)
            if not (file and (source := file.source)):
                return Attempt(None)
        is_full = False
        while True:
            now, asked = self.state.page(page), self.state.asked_on(page)
            values, refusals = _checked(kind, {k: v for k, v in asked.items() if k not in waiting})
            if refusals:
                break
            try:
                self.jobs[page] = self._job(kind(**values), source)
                self.states[page] = self.state
                return Attempt(self.jobs[page], {}, waiting)
            except ValueError as error:
                key = error.key if isinstance(error, SettingError) else ""
                may_go = isinstance(error, SettingError) and key in values and key != "dataset"
                if may_go and now.linked and isinstance(error, SettingError):
                    self.send(LeaveOut(page, key, left_out(kind, error, values[key])))
                elif may_go and isinstance(error, DoesNotApply) and key not in now.just_set:
                    waiting[key] = str(error)
                else:
                    refusals, is_full = {key: in_words(kind, error)}, isinstance(error, NoRoom)
                    break
        last = self.jobs.get(page)
        if last is None or last.source is not source:
            last = None if source or is_full else job_for(kind())
        return Attempt(last, refusals, waiting)

    def _job(self, asked: Settings[Any], source: Source | None) -> Job[Any]:
        last = self.jobs.get(asked.page)
        is_same = last and last.source is source and asked in (last.asked, last.result.experiment)
        return last if last and is_same else job_for(asked, source)

    def take_back(self, page: str) -> None:
        """Undo what was changed since the last run that could be made."""
        good, now = self.states.get(page, State()).set_on(page), self.state.set_on(page)
        changed = {key for key in good | now if good.get(key) != now.get(key)}
        self.send(Set(page, {key: good.get(key) for key in changed}))

    def link(self, page: str, beside: Query, with_kept: bool = False) -> Query:
        """The query of the page's last good run or, while its file is awaited, of that run."""
        job, state, file = self.jobs.get(page), self.state, self.file_on(page)
        on_upload = state.set_on(page).get("dataset") == "upload"
        if state.page(page).awaited:
            return shortened({k: str(v) for k, v in state.page(page).awaited.items()} | beside)
        if job and job.source is (file and file.source) and (job.source or not on_upload):
            state, running = self.states[page], vars(job.result.experiment)
        else:
            running, _ = _checked(Settings.by_page[page], state.asked_on(page))
        kept = kept_of(state, page, running) if with_kept else {}
        columns = file.columns if file else ()
        return shortened(query_of(state, page, running) | kept | beside, columns)


def _read(name: str, data: bytes, options: dict[str, Any]) -> OwnFile:
    try:
        BUDGET.claim(bytes_to_read(data), "Use a file with fewer rows or columns.")
    except NoRoom as error:
        return OwnFile(name, data, digest_of(data), options, problem=error.with_traceback(None))
    file = OwnFile.read(name, data, options)
    if file.source:
        file.source.reserve = BUDGET.claim
    return file


def _checked(kind: type[Settings[Any]], values: Values) -> tuple[dict[str, Any], dict[str, str]]:
    """The allowed values, and what is wrong with the others. One that has no effect can wait."""
    allowed, refusals = {}, {}
    for key, value in values.items():
        try:
            allowed[key] = kind.check(key, value)
        except SettingError as error:
            if matters(kind, key, values):
                refusals[key] = in_words(kind, error)
    return allowed, refusals


def in_words(kind: type[Settings[Any]], error: ValueError) -> str:
    """A refusal that names the control, where Python's names the argument."""
    if isinstance(error, SettingError) and error.rule and error.key in kind.declared():
        return f"{kind.declared()[error.key].label}: {error.rule}."
    return str(error)
