from gd.ui.views.room.page import lessons_or_room

lessons_or_room()
