"""Says where a fault or a timeout happened, down to the line of the user's source."""

from collections.abc import Iterator

from ..errors import BadInput
from ..results import Case, Json, Run
from ..results.program import Place, Program


def addresses(fault: Json) -> list[int]:
    """Innermost first. A return address lies behind its call, perhaps on the next line."""
    return [fault["ip"], *(address - 1 for address in fault.get("stack", []))]


def is_users(place: Place) -> bool:
    return bool(place.file) and not place.file.startswith("/usr/") and not place.in_our_header


class Faults:
    """The places of all faults of a run, looked up at once."""

    def __init__(self, run: Run) -> None:
        self.places: dict[int, list[Place]] = {}
        self.obstacle = ""
        wanted = {address for case in run.cases if "ip" in case.record.get("fault", {})
                  for address in addresses(case.record["fault"])}
        try:
            if wanted:
                self.places = Program(run).places(sorted(wanted))
        except BadInput as error:
            self.obstacle = str(error)

    def explain(self, case: Case) -> Iterator[str]:
        fault = case.record.get("fault", {})
        if "ip" not in fault:
            return
        touching = f", touching {fault['address']}" if "address" in fault else ""
        yield f"{fault.get('kind', case.status)} at {fault['ip']:#x}{touching}"
        if self.obstacle:
            yield f"no source line: {self.obstacle}"
            return
        inner, *callers = (self.places.get(address, []) for address in addresses(fault))
        yield f"in {inner[0]}" if inner else "outside the program's code"
        yield from (f"inlined into {place}" for place in inner[1:])
        if not any(map(is_users, inner)):
            own = [place for places in callers for place in places if is_users(place)]
            yield from (f"called from {place}" for place in own[:1])
