from gd.ui.views.lessons import page, place
from gd.ui.widgets import shell

with shell.page(place.PAGE, place.IN_THE_LINK):
    page.lessons_page()
