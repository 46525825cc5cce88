import json

import pytest


@pytest.fixture
def review(machine):
    """Reviews this week in one batch. An item's `turns` are words that stand in the person's turns."""

    def submit(**lists):
        batch = machine.json("review", "week")

        def numbered(item):
            turns = [x["n"] for x in batch["exchanges"] if any(words in x["said"] for words in item["turns"])]
            return item | {"turns": turns}

        answer = {"batch": batch["batch"]} | {name: list(map(numbered, items)) for name, items in lists.items()}
        return json.loads(machine.run("review", "--submit", "-", "--json", input=json.dumps(answer)))

    return submit
