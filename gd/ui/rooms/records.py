"""What a teacher takes away from a room."""

import pandas as pd

from gd.ui.rooms.room import Room


def tallies(room: Room) -> pd.DataFrame:
    rows = [
        (poll.lesson, guess, votes)
        for poll in list(room.polls.values())
        if poll.votes
        for guess, votes in poll.tally().items()
    ]
    return pd.DataFrame(rows, columns=["lesson", "prediction", "votes"])


def boards(room: Room) -> pd.DataFrame:
    rows = [
        (
            *(number, board.challenge.title, place, entry.nickname),
            *(entry.score.in_words, entry.score.loss, board.challenge.settings_of(entry.attempt)),
        )
        for number, board in enumerate(room.boards, 1)
        for place, entry in enumerate(board.ranked(), 1)
    ]
    columns = ["round", "challenge", "place", "nickname", "score", "loss", "settings"]
    return pd.DataFrame(rows, columns=columns)
