"""The server's rooms, by their codes."""

import secrets
import threading
import time

from gd.ui.rooms.limits import IDLE_HOURS, MOST_ROOMS, Refused
from gd.ui.rooms.room import Room

LETTERS, CODE_LENGTH = "BCDFGHJKMNPQRSTVWXZ", 5  # no words, and nothing like a digit


class Directory:
    def __init__(self) -> None:
        self._rooms: dict[str, Room] = {}
        self._lock = threading.Lock()

    def open(self, teacher: str) -> Room:
        """A browser has one room, so a teacher who has lost the address gets hers back."""
        with self._lock:
            self._expire()
            for room in self._rooms.values():
                if room.is_teacher(teacher):
                    return room
            if len(self._rooms) >= MOST_ROOMS:
                raise Refused(f"This server has its limit of {MOST_ROOMS} rooms. Try again later.")
            code = ""
            while not code or code in self._rooms:
                code = "".join(secrets.choice(LETTERS) for _ in range(CODE_LENGTH))
            self._rooms[code] = Room(code, teacher)
            return self._rooms[code]

    def find(self, code: str) -> Room:
        code = "".join(code.split()).upper()
        with self._lock:
            self._expire()
            if code not in self._rooms:
                raise Refused(
                    f"There is no room {code[:20]}. It has ended, or the code is mistyped. A room "
                    f"also ends after {IDLE_HOURS} hours with no teacher, or with the server."
                )
            return self._rooms[code]

    def end(self, who: str, room: Room) -> None:
        with room.steered_by(who), self._lock:
            self._rooms.pop(room.code, None)

    def _expire(self) -> None:
        oldest = time.monotonic() - 3600 * IDLE_HOURS
        self._rooms = {code: r for code, r in self._rooms.items() if r.last_taught > oldest}


ROOMS = Directory()
