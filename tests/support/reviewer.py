"""A reviewer who is told what to find."""

import json

ALL_TIME = ("2026-01-01", "2026-12-31")


def submit(machine, batch, **answer):
    return json.loads(
        machine.run("review", "--submit", "-", "--json", input=json.dumps({"batch": batch["batch"]} | answer))
    )


def numbers(batch, *words):
    """Of the exchanges in which the person says any of these."""
    return [exchange["n"] for exchange in batch["exchanges"] if any(said in exchange["said"] for said in words)]


def review(machine, troubles=(), rules=(), work=()):
    """Each item's `turns`, and a trouble's `fix`, are words of the person. All must fit one batch."""
    batch = machine.json("review", *ALL_TIME)

    def numbered(item):
        fix = {"fix": numbers(batch, item["fix"])[0]} if "fix" in item else {}
        return item | {"turns": numbers(batch, *item["turns"])} | fix

    found = {"troubles": troubles, "rules": rules, "work": work}
    return submit(machine, batch, **{name: list(map(numbered, items)) for name, items in found.items()})


def review_by_key(machine, story):
    """Of a story in fixtures/long."""
    order = [key for (key,) in machine.rows("SELECT message FROM v_turns WHERE role = 'user' ORDER BY sent_at")]
    ids = {}
    while (batch := machine.json("review", *ALL_TIME))["batch"]:
        number = {order.index(exchange["message"]): exchange["n"] for exchange in batch["exchanges"]}
        answer, given = {"troubles": [], "rules": [], "work": [], "withdrawn": []}, []
        for name in ("troubles", "rules", "work"):
            for place, item in enumerate(story[name]):
                if turns := [number[turn] for turn in item["turns"] if turn in number]:
                    told = {
                        field: item[field] for field in ("title", "text", "status", "scope", "state") if field in item
                    }
                    answer[name].append(told | {"turns": turns, "id": ids.get((name, place))})
                    given.append((name, place))
                if item.get("withdrawn_at") in number and (name, place) in ids:
                    answer["withdrawn"].append({"id": ids[name, place], "turn": number[item["withdrawn_at"]]})
        stored = submit(machine, batch, **answer)
        ids |= zip(given, stored["troubles"] + stored["rules"] + stored["work"], strict=True)
