from gd.ui.views.home.page import home
from gd.ui.views.room.page import lead_to_a_room
from gd.ui.widgets import shell

lead_to_a_room()
with shell.page(""):
    home()
