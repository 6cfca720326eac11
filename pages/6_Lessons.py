from gd.ui import frame
from gd.ui.views import lessons

with frame.page("Lessons"):
    lessons.teach(lessons.pick_lesson())
