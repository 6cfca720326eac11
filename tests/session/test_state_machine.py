"""Any sequence of settings, examples, fixes, links, uploads and page changes keeps the rules.

The model is a plain notebook of what a person typed, written without the app's own declarations.
"""

from urllib.parse import parse_qsl, urlencode

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from gd.ui.session.events import Amend, Load, Set
from gd.ui.session.visitor import Visitor

DATA_PAGES = ["Regression", "Neural_network"]
TRAINING = {"optimizer": ["sgd", "momentum", "adam"], "lr": [0.01, 0.0139, 0.1, 0.0]}
DATA = {"dataset": ["line", "blobs", "upload"], "epochs": [2, 3], "l2": [0.1, -1.0]}
CHOICES = {
    "Gradients": {"formula": ["x y", "x^2 - y"], "start": [(1.0, 2.0)], "half_width": [4.0]},
    "Optimizers": TRAINING
    | {
        "surface": ["bowl", "formula"],
        "formula": ["x^2 + y^4"],
        "start": [(1.0, 2.0), (-1.0, 1.0)],
        "steps": [5, 9],
        "schedule": ["cosine"],
    },
    "Regression": TRAINING | DATA | {"degree": [2]},
    "Backpropagation": TRAINING | {"model": ["unit"], "target": [0.0, 150.0], "fault": [1]},
    "Neural_network": TRAINING | DATA | {"hidden": [(3,), (129,)], "loss": ["huber"]},
}
EXAMPLES = {
    "Gradients": {"part": "plane", "half_width": 5.0},
    "Optimizers": {"surface": "bowl", "lr": 0.3, "steps": 7},
    "Regression": {"dataset": "line", "epochs": 4},
    "Backpropagation": {"model": "unit", "loss": "half"},
    "Neural_network": {"dataset": "blobs", "optimizer": "sgd", "epochs": 4},
}
FILES = {
    "a.csv": b"p,q,r\n1.5,2,3.5\n2.5,1,4.1\n4,7,9.9\n5,3,7.7\n",
    "b.csv": b"s,t\n1,2.5\n2,4.5\n4,7\n",
}
USUAL_OPTIMIZER = {"Backpropagation": "adagrad", "Neural_network": "adam"}


class Visit(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.visitor, self.page = Visitor(), "Optimizers"
        self.typed = {page: {} for page in CHOICES}
        self.target = None  # of her own table
        for page in CHOICES:
            self.load(page)

    def place(self, page, key):
        """A rate belongs to its optimizer, a start to its surface, and a fault to its model."""
        typed = self.typed[page]
        if key == "lr":
            return key, typed.get("optimizer", USUAL_OPTIMIZER.get(page, "sgd"))
        owner = {"start": "surface", "fault": "model"}.get(key)
        return (key, typed.get(owner)) if owner else key

    def note(self, page, key, value):
        self.typed[page].pop(self.place(page, key), None)
        if value is not None:
            self.typed[page][self.place(page, key)] = value

    def load(self, page):
        example, typed = EXAMPLES[page], self.typed[page]
        self.visitor.send(Load(page, example))
        for key in CHOICES[page]:
            if not (page == "Optimizers" and key == "formula"):  # the bowl has no use for it
                self.note(page, key, example.get(key))
        if page == "Optimizers":  # the example's rivals race at their automatic rates
            self.typed[page] = {k: v for k, v in typed.items() if k[0] != "lr" or k[1] == "sgd"}

    def running(self):
        outcome = self.visitor.outcome(self.page)
        return None if outcome.refusals or not outcome.job else outcome.job.result.experiment

    @rule(page=st.sampled_from(list(CHOICES)))
    def change_page(self, page):
        self.page = page

    @rule(data=st.data(), automatic=st.sampled_from([False, False, False, True]))
    def set_a_value(self, data, automatic):
        key = data.draw(st.sampled_from(list(CHOICES[self.page])))
        value = None if automatic else data.draw(st.sampled_from(CHOICES[self.page][key]))
        self.visitor.send(Set(self.page, {key: value}))
        self.note(self.page, key, value)

    @rule()
    def load_an_example(self):
        self.load(self.page)
        assert self.running() is not None

    @precondition(lambda self: "lr" in CHOICES[self.page])
    @rule(rate=st.sampled_from([0.002, None]))
    def apply_a_fix(self, rate):
        if (before := self.running()) and before.optimizer in [*TRAINING["optimizer"], "adagrad"]:
            self.visitor.send(Amend(self.page, {"lr": rate}, vars(before)))
            self.note(self.page, "lr", rate)
            assert self.running() == before.changed(lr=rate).prepare(self.source()).experiment

    def source(self):
        return self.visitor.jobs[self.page].source

    @precondition(lambda self: self.page in DATA_PAGES)
    @rule(name=st.sampled_from(list(FILES)))
    def upload(self, name):
        self.visitor.bring(self.page, name, FILES[name])
        for page in DATA_PAGES:
            if page == self.page or "dataset" not in self.typed[page]:
                self.note(page, "dataset", "upload")

    @precondition(lambda self: self.typed[self.page].get("dataset") == "upload")
    @rule(column=st.sampled_from(["p", "s", None]))
    def choose_a_column(self, column):
        self.visitor.send(Set(self.page, {"target": column}))
        self.target = column

    @precondition(lambda self: self.typed[self.page].get("dataset") == "upload")
    @rule()
    def remove_the_file(self):
        self.visitor.forget(self.page)
        self.target = None
        assert self.visitor.file is None
        assert not any(job.source for job in self.visitor.jobs.values())

    @rule(reload=st.booleans())
    def follow_the_link(self, reload):
        if not (running := self.running()):
            return
        page, file = self.page, self.visitor.file_on(self.page)
        link = urlencode(self.visitor.link(page, {}, with_kept=reload))
        other = Visitor()
        other.open(page, dict(parse_qsl(link, keep_blank_values=True)))
        if file:
            assert other.outcome(page).job is None
            other.bring(page, file.name, file.data)
        assert other.outcome(page).job.result.experiment == running
        assert not other.state.page(page).complaints
        mine, theirs = self.visitor.state.set_on(page), other.state.set_on(page)
        assert theirs.keys() <= mine.keys(), "what was automatic is now set"
        if reload:  # what waits is kept too, unless it is not allowed at all
            own = {s: v for s, v in self.visitor.state.values.items() if s.page == page}
            kept = {s: v for s, v in other.state.values.items() if s.page == page}
            assert kept == {s: v for s, v in own.items() if (s.key, v) != ("lr", 0.0)}

    @invariant()
    def what_was_set_stays_and_nothing_else_is_set(self):
        for page, keys in CHOICES.items():
            in_force = self.visitor.state.set_on(page)
            for key in keys:
                assert in_force.get(key) == self.typed[page].get(self.place(page, key)), (page, key)
            if page in DATA_PAGES and in_force.get("dataset") == "upload":
                assert in_force.get("target") == self.target

    @invariant()
    def the_run_is_of_what_is_set_or_says_why_not(self):
        outcome, in_force = self.visitor.outcome(self.page), self.visitor.state.set_on(self.page)
        if outcome.job is None:
            assert in_force["dataset"] == "upload"
        elif not outcome.refusals:
            running = vars(outcome.job.result.experiment)
            held = self.visitor.state.page(self.page).held
            for key in (CHOICES[self.page].keys() & in_force.keys()) - outcome.waiting.keys():
                assert running[key] == in_force[key] or key in held or in_force[key] == 0.0


TestVisit = Visit.TestCase
TestVisit.settings = settings(
    max_examples=40,
    stateful_step_count=30,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
