from gd.ui.views.lessons import page
from gd.ui.widgets import shell

with shell.page("Lessons", ["lesson"]):
    page.teach(page.pick_lesson())
