"""Teachers that keep a process running, and exchange one line with it for each query."""

import json
import os
import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, TypeVar

from oraclelearn.domain import Inputs
from oraclelearn.formats.aiger import to_aag
from oraclelearn.formats.text import MAX_PORTS
from oraclelearn.protocols import Answer, Outcome, Query, QueryType
from oraclelearn.teachers.children import Hung, Process, how_it_ended
from oraclelearn.teachers.program import QUERY_TIMEOUT, Command, Program
from oraclelearn.teachers.wire import read_bits, read_own_answer
from oraclesolvers.bits import to_text, unpack

Reply = TypeVar("Reply")

MAX_REPLY_BYTES = 1 << 20
GRACE = 1.0  # seconds for a program to end by itself, once its input is closed


class _Conversing(Program):
    """Each job has its own process, which starts when it is first needed."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._idle: list[Process] = []
        self._started = ExitStack()

    def _ask(self, request: str, query: str, parse: Callable[[str], Reply]) -> Reply:
        """`query` describes the request in messages. `parse` raises ValueError on a malformed reply."""
        process = self._take_process()
        if stray := _unread(process):
            advice = "It must write one line for each query, and anything else to standard error."
            raise self._failure(f"wrote {stray!r:.200}, which no query asked for", query, advice)
        try:
            with self._children.waiting(process, self.query_timeout):
                line = _exchange(process, request)
        except Hung:
            advice = "It must flush its output after each line. If it is only slow, raise --query-timeout."
            raise self._failure(f"gave no answer in {self.query_timeout:g} s", query, advice) from None
        if not line:
            raise self._failure(f"{_fate(process)} before it answered", query)
        reply = line.decode("utf-8-sig", errors="replace").strip()
        try:
            answer = parse(reply)
        except (ValueError, RecursionError) as error:
            raise self._failure(
                f"gave a malformed reply: {error}", f"{query}\n  reply: {reply!r:.300}"
            ) from None
        self._idle.append(process)
        return answer

    def _take_process(self) -> Process:
        with suppress(IndexError):
            return self._idle.pop()
        pipe = subprocess.PIPE
        return self._started.enter_context(self._children.start(self.command, stdin=pipe, stdout=pipe))

    def close(self) -> None:
        idle, self._idle = self._idle, []
        with self._started, suppress(OSError, subprocess.TimeoutExpired):
            for process in idle:
                assert process.stdin
                process.stdin.close()
            for process in idle:
                process.wait(GRACE)


def _exchange(process: Process, request: str) -> bytes:
    """The next line that is not blank, or nothing if the process has gone."""
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError):
        process.stdin.write(request.encode() + b"\n")
        process.stdin.flush()
    while (line := process.stdout.readline(MAX_REPLY_BYTES)).isspace():
        pass
    return line


def _unread(process: Process) -> str:
    """Output that is already waiting. Taken for the next reply, it would shift every answer by one."""
    assert process.stdout
    os.set_blocking(process.stdout.fileno(), False)
    waiting = process.stdout.read(MAX_REPLY_BYTES) or b""
    os.set_blocking(process.stdout.fileno(), True)
    return waiting.decode(errors="replace").strip()


def _fate(process: Process) -> str:
    try:
        return how_it_ended(process.wait(GRACE))
    except subprocess.TimeoutExpired:
        return "closed its output"


class LineTeacher(_Conversing):
    """The program reads a line of input bits and writes a line of output bits.

    Without `outputs`, their number is that of the bits in its first answer.
    """

    def __init__(
        self,
        command: Command,
        inputs: Inputs,
        outputs: int | Sequence[str] | None = None,
        *,
        query_timeout: float = QUERY_TIMEOUT,
        jobs: int = 1,
        repeat: int = 1,
    ) -> None:
        super().__init__(command, inputs, outputs, query_timeout=query_timeout, jobs=jobs, repeat=repeat)
        self._width = len(self.output_names or ())

    def member(self, x: int) -> Outcome:
        return self._ask(to_text(x, self.inputs), self.show(x), self._bits)

    def _bits(self, reply: str) -> tuple[int, ...]:
        bits = "".join(reply.split())
        self._width = self._width or min(len(bits), MAX_PORTS)
        return tuple(unpack(read_bits(bits, self._width), self._width))


class JsonTeacher(_Conversing):
    """The program answers queries of any type, one JSON object a line. docs/teachers.md has the protocol."""

    may_be_flaky = False

    def __init__(self, command: Command, inputs: Inputs, *, query_timeout: float = QUERY_TIMEOUT) -> None:
        super().__init__(command, inputs, query_timeout=query_timeout)

    def answers(self, query_type: QueryType) -> bool:
        return True

    def member(self, x: int) -> int:
        request = json.dumps({"query": "mem", "x": to_text(x, self.inputs)})
        return self._ask(request, request, lambda reply: int(_parse(reply)["yes"]))

    def counterexample(self, query: Query, output: int) -> int | None:
        return self.reply(query, output).x

    def reply(self, query: Query, output: int) -> Answer:
        request = {"query": query.type.name}
        if query.type.takes_hypothesis:
            request["h"] = to_aag(query.circuit)
        if query.cube is not None:
            request["cube"] = query.cube.text(self.inputs)
        return self._ask(json.dumps(request), query.describe(self.inputs), partial(self._answer, query.type))

    def _answer(self, query_type: QueryType, reply: str) -> Answer:
        if query_type.answers:
            return read_own_answer(json.loads(reply))
        answer = _parse(reply)
        if answer["yes"] or query_type.restricted:
            return Answer(answer["yes"])
        if "x" not in answer:
            raise ValueError('a "no" needs a counterexample "x"')
        return Answer(False, read_bits(answer["x"], self.inputs))


def _parse(reply: str) -> dict[str, Any]:
    answer = json.loads(reply)
    if not isinstance(answer, dict) or not isinstance(answer.get("yes"), bool):
        raise ValueError('it must be an object whose "yes" is true or false')
    return answer
