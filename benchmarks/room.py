"""A full room without browsers: each student is a websocket on this machine."""

import asyncio
import json
import random
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack

import numpy as np
import psutil
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.classroom import spent
from benchmarks.harness import Row, server
from benchmarks.viewer import Viewer, viewer
from gd.lessons import catalogue

STUDENTS, LESSON = 200, "momentum"
SPREAD, IDLE = 10, 10  # seconds, over which the students join or vote; and of doing nothing


async def identify(visitor: Viewer) -> float:
    """Answer as a new browser would."""
    state = visitor.widget("bidi_component", "room_identity")
    state.json_value = "{}"
    told = json.dumps([{"event": "secret", "value": secrets.token_hex(16)}])
    change = WidgetState(id=_make_trigger_id(state.id, "events"), json_trigger_value=told)
    return await visitor.open(visitor.page, visitor.query, [state, change])


async def press(visitor: Viewer, key: str) -> None:
    while not any(element.button.id.endswith(f"-{key}") for element in visitor.elements):
        await asyncio.wait_for(visitor.receive(), 60)  # pushed pages may have been waiting
    change = visitor.widget("button", key)
    change.trigger_value = True
    await visitor.open(visitor.page, visitor.query, [change])


def text_of(visitor: Viewer) -> str:
    return " ".join(element.markdown.body + element.alert.body for element in visitor.elements)


async def until(visitor: Viewer, words: str) -> None:
    while words not in text_of(visitor):
        await asyncio.wait_for(visitor.receive(), 60)


async def hold_room(address: str, process: psutil.Process, size: int) -> list[Row]:
    chance, lesson, rows = random.Random(0), catalogue().lessons[LESSON], []

    async def measure(name, action, spread=0):
        async def one(student):
            await asyncio.sleep(chance.uniform(0, spread))
            started = time.perf_counter() if spread else began
            await action(student)
            return time.perf_counter() - started

        waits = await asyncio.gather(*map(one, students))
        rows.append((name, *(f"{wait:.2f} s" for wait in np.percentile(waits, [50, 95]))))

    async def join(student):
        await student.open("Lessons", f"room={code}")
        await identify(student)
        await until(student, "You are in room")

    async def vote(student):
        await student.pick(f"guess_{LESSON}", chance.choice(lesson.guesses))
        await until(student, "Your vote is in")

    async with AsyncExitStack() as stack:
        teacher, *students = [
            await stack.enter_async_context(viewer(address)) for _ in range(size + 1)
        ]
        await teacher.open("Lessons", "")
        await press(teacher, "open_room")
        await identify(teacher)
        code = re.search("Room ([A-Z]{5})", text_of(teacher))[1]
        await measure(f"Join, within {SPREAD} s", join, SPREAD)
        await until(teacher, f"{size} students")

        began = time.perf_counter()
        pressed = asyncio.create_task(press(teacher, f"open_{LESSON}"))
        await measure("Follow to a lesson", lambda student: until(student, "Pick one"))
        await pressed
        await measure(f"Vote, within {SPREAD} s", vote, SPREAD)
        await until(teacher, f"**{size}** of {size} voted")

        before = spent(process)
        await asyncio.sleep(IDLE)
        idle = (spent(process) - before) / IDLE

        await press(teacher, "to_closed")
        await asyncio.gather(*(until(student, "The vote has closed") for student in students))
        await asyncio.sleep(2)  # she looks at the bars
        began = time.perf_counter()
        pressed = asyncio.create_task(press(teacher, "to_revealed"))
        await measure("See the reveal, all at once", lambda one: until(one, "You predicted"))
        await pressed
    return [*rows, ("Idle, as a share of one core", f"{idle:.1%}", "")]


def rooms(size: int = STUDENTS) -> Iterator[Row]:
    yield f"A room of {size}", "Median", "p95"
    with server(warm=True) as (address, pid):
        yield from asyncio.run(hold_room(address, psutil.Process(pid), size))
