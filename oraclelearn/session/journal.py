"""The journal records each answer before it is used, and hands it back to a later run.

docs/teachers.md has the format.
"""

import json
from collections import defaultdict, deque
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import NamedTuple, cast

from oraclelearn.domain import Domain
from oraclelearn.domain.option import plain
from oraclelearn.formats.aiger import parse_aiger, to_aag
from oraclelearn.learners.base import Request
from oraclelearn.logic.cubes import Cube, cover_circuit
from oraclelearn.protocols import QUERY_TYPES, SKIP, Answer, Outcome, Query
from oraclelearn.session.journal_file import JournalFile, Line
from oraclelearn.teachers.base import Ending, Target
from oraclelearn.teachers.wire import read_bits, read_own_answer
from oraclesolvers.bits import to_text, unpack


class Entry(NamedTuple):
    """A run, a counterexample with the value there, or a query with an answer that names no point."""

    line: int
    kind: str
    check: bool
    x: int | None
    outcome: Outcome | None = None
    output: int = 0
    claim: Query | None = None
    answer: Answer | None = None  # to any query but Mem

    @property
    def reply(self) -> Outcome | Answer:
        assert self.answer or self.outcome is not None
        return self.answer or cast(Outcome, self.outcome)


def _release() -> str:
    """It counts as a setting, since another release may ask other queries."""
    from importlib import metadata  # slow to import

    return metadata.version("oraclelearn")


def _key(request: Request) -> Hashable:
    query = request.query
    return (request.output, query.fingerprint) if query.x is None else query.x


class Journal:
    """One seed asks the same queries, so a run with the last run's settings starts over and is answered from
    here. It sees no answer before it asks, which keeps its random tests valid. `earlier` holds the answers
    that were got under other settings.
    """

    def __init__(
        self, path: str | Path, target: Target, domain: Domain, settings: Mapping[str, object]
    ) -> None:
        self._domain, self._outputs, self._endings = domain, target.output_names, target.endings
        self._has_criterion = bool(target.criterion)  # by which a run may pass though it ended badly
        header: Line = {**target.identity(), "inputs": domain.names}
        if not domain.is_flags:
            header["values"] = {
                o.name: [plain(o.values[o.default]), *map(plain, o.values)] for o in domain.options
            }
        self.file = JournalFile(path, header | ({"outputs": list(self._outputs)} if self._outputs else {}))
        marker = {"settings": json.loads(json.dumps({**settings, "release": _release()}))}
        last = max((number for number, line in self.file.lines if "settings" in line), default=0)
        self._marker = None if (last, marker) in self.file.lines else marker  # until it is on file
        self.earlier: list[Entry] = []
        self._replayable: dict[Hashable, deque[Entry]] = defaultdict(deque)
        runs = 1  # that a line stands for
        for number, line in self.file.lines:
            try:
                if "settings" in line:  # version 1 has a "class" here, and kept only each majority's verdict
                    runs = target.repeat // 2 + 1 if "class" in line["settings"] else 1
                if "query" in line and not line.get("afresh"):
                    key, entry = self._read(number, line)
                    kept = self.earlier if self._marker or number < last else self._replayable[key]
                    kept.extend([entry] * runs)
            except (KeyError, TypeError, ValueError) as error:
                self.file.close()
                raise self.file.damaged(
                    number, f"{error} is missing" if type(error) is KeyError else str(error)
                ) from None

    def _read(self, number: int, line: Line) -> tuple[Hashable, Entry]:
        kind, check, bits = line["query"], bool(line.get("again")), self._domain.bits
        if kind == "mem":
            x = self._point(line["x"])
            if "ended" in line:
                status, seconds, message = line["ended"]
                self._endings[x] = Ending(
                    None if status is None else int(status), float(seconds), str(message)
                )
            return x, Entry(number, kind, check, x, self._outcome(line))
        output = line["output"]
        if type(output) is not int or not 0 <= output < len(self._outputs or "f"):
            raise ValueError(f"there is no output {output!r}")
        key, entry = (output, line["key"]), Entry(number, kind, check, None, output=output)
        query_type = QUERY_TYPES.get(kind)
        if line["yes"] is not True and ("x" in line or (query_type and not query_type.is_bare)):
            x = self._point(line["x"])
            return key, entry._replace(x=x, outcome=read_bits(line["y"], 1), answer=Answer(False, x))
        hypothesis = cover_circuit([], bits)
        if query_type and query_type.takes_hypothesis:
            hypothesis = parse_aiger(str(line["h"]).encode()).circuit
        if (hypothesis.inputs, len(hypothesis.outputs)) != (bits, 1):
            raise ValueError("its hypothesis does not fit the target")
        cube = Cube.parse(line["cube"][:bits]) if "cube" in line else None
        return key, entry._replace(
            claim=Query(query_type, None, hypothesis, cube) if query_type else None,
            answer=read_own_answer(line) if "answer" in line else Answer(line["yes"] is True),
        )

    def _point(self, x: object) -> int:
        return self._domain.point(x) if isinstance(x, dict) else read_bits(x, self._domain.bits)

    def _outcome(self, line: Line) -> Outcome:
        if line.get("skip") or "labels" in line:
            return SKIP if line.get("skip") else frozenset(map(str, line["labels"]))
        width = len(self._outputs or line["y"])
        return tuple(unpack(read_bits(line["y"], width), width))

    def replay(self, request: Request) -> Entry | None:
        waiting = None if request.afresh else self._replayable.get(_key(request))
        return waiting.popleft() if waiting else None

    def keep_for_replay(self, request: Request, outcome: Outcome) -> None:
        self._replayable[_key(request)].append(Entry(1 << 62, "mem", False, request.query.x, outcome))

    def rest(self) -> list[Entry]:
        """End the replay, and give the answers that it never asked for."""
        rest = [entry for waiting in self._replayable.values() for entry in waiting]
        self._replayable.clear()
        return sorted(rest, key=lambda entry: entry.line)

    def record(self, request: Request, reply: Outcome | Answer) -> None:
        """The reply is a run's outcome, output by output. To another query it is an Answer."""
        query, domain = request.query, self._domain
        line: Line = {"query": query.type.name}
        if isinstance(reply, Answer):
            line |= {"output": request.output, "key": query.fingerprint, "yes": reply.yes}
            line |= {} if reply.says is None else {"answer": reply.says}
            line |= {} if query.cube is None else {"cube": query.cube.text(domain.bits)}
        x = reply.x if isinstance(reply, Answer) else query.x
        if x is None:
            line |= {"h": to_aag(query.circuit)} if query.type.takes_hypothesis else {}
        else:
            line["x"] = to_text(x, domain.bits) if domain.is_flags else domain.changes(x)
            if reply is SKIP or isinstance(reply, frozenset):
                line |= {"skip": True} if reply is SKIP else {"labels": sorted(reply)}
            else:
                line["y"] = "".join(
                    map(str, reply if isinstance(reply, tuple) else [int(bool(query.shows(x)))])
                )
        if query.x in self._endings and (
            line.get("y") == "1" or line.get("labels") or (line.get("y") == "0" and self._has_criterion)
        ):
            line["ended"] = self._endings[query.x]
        if self._marker:
            self.file.append(self._marker)
            self._marker = None
        self.file.append(
            line | {flag: True for flag, on in (("again", request.check), ("afresh", request.afresh)) if on}
        )
