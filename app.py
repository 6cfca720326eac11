from gd.ui.views.home.page import home
from gd.ui.widgets import shell

with shell.page(""):
    home()
