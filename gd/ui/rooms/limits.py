"""How much a room may hold."""

MOST_ROOMS = 50
MOST_MEMBERS = 500  # each has one vote on a lesson, and one entry on a board
MOST_TABS = 4  # of one browser, that follow the room
MOST_CHALLENGES = 20
LONGEST_NICKNAME, LONGEST_RULE = 24, 1000
MEMBER_SUBMISSIONS, ROOM_SUBMISSIONS = 6, 200  # a minute
ENTRY_SECONDS = 3  # of training, by the estimate in `step_seconds`
IDLE_HOURS = 4  # without its teacher, after which a room expires


class Refused(ValueError):
    """Something that a room does not allow, in words for whoever tried it."""
