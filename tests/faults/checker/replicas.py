"""A client's state: an answer plus the events after its `Hearth-Seq` must equal the next answer."""

from collections import defaultdict
from itertools import pairwise

from tests.faults.checker.refetching import Switches, outdates
from tests.faults.checker.states import STATES

EQUAL = "a client's state equals a reload"


def check(history, events, verdict):
    fetches = defaultdict(list)
    for call in history.calls:
        if call.action == "fetch" and call.succeeded and call.about["view"].kind in STATES:
            fetches[call.account, call.about["view"]].append(call)
    switched = {account: list(map(Switches().flipped_by, stream)) for account, stream in events.items()}
    for (account, view), calls in fetches.items():
        for earlier, later in pairwise(sorted(calls, key=lambda call: call.seq)):
            state, fresh = (STATES[view.kind](view, call.answer) for call in (earlier, later))
            for index in range(earlier.seq, later.seq):
                if outdates(event := events[account][index], view, switched[account][index]):
                    break
                state.apply(event["type"], event)
            else:
                differences = state.differences(fresh)
                verdict.require(EQUAL, not differences, account, view, earlier.seq, later.seq, differences[:2])
