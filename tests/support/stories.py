"""Scoring convkb against a story of fixtures/stories. benchmarks/quality.py prints these; tests hold a floor."""

from typing import NamedTuple


class Score(NamedTuple):
    pains: int
    pains_found: int
    right_status: int
    false_pains: int
    questions: int
    answered: int
    rules: int
    rules_proposed: int
    forbidden_proposals: int


def score(machine, name):
    story = machine.live(name)
    items = [item for item in machine.json("recurring")["items"] if item["kind"] == "pain"]
    planted = story["recurring"]
    statuses = [[item["status"] for item in items if _is(item, pain)] for pain in planted]
    proposals = machine.json("promote")["proposals"]
    wanted = [proposal for rule in story["promote"] for proposal in _about(rule, proposals)]
    return Score(
        len(planted),
        sum(map(bool, statuses)),
        sum(
            found == ["resolved" if pain["resolved"] else "open"] for found, pain in zip(statuses, planted, strict=True)
        ),
        sum(_is_false(item, story) for item in items),
        len(story["questions"]),
        sum(_is_answered(machine, question) for question in story["questions"]),
        len(story["promote"]),
        sum(any(p["scope"] == rule["scope"] for p in _about(rule, proposals)) for rule in story["promote"]),
        sum(any(p not in wanted for p in _about(rule, proposals)) for rule in story["never_promote"]),
    )


def score_long(machine, name):
    """Of a story in fixtures/long: the troubles shown, those that are one planted trouble, those found, and all."""
    planted = [set(trouble["turns"]) for trouble in machine.live(name)["troubles"]]
    items = machine.json("ask", "最近30天卡在哪")["items"]
    order = [key for (key,) in machine.rows("SELECT message FROM v_turns WHERE role = 'user' ORDER BY sent_at")]
    cited = [set(map(order.index, item["messages"])) for item in items]
    meant = [next((n for n, turns in enumerate(planted) if len(own & turns) >= 0.75 * len(own)), None) for own in cited]
    return len(items), len(meant) - meant.count(None), len(set(meant) - {None}), len(planted)


def _is(item, pain):
    found, planted = set(item["source_sessions"]), set(pain["sessions"])
    return len(found & planted) >= 0.7 * len(found | planted)


def _is_false(item, story):
    found = set(item["source_sessions"])
    decoys = (decoy["sessions"] for decoy in story["not_recurring"])
    has_a_decoy = any(len(found.intersection(decoy)) >= min(2, len(decoy)) for decoy in decoys)
    return has_a_decoy or (len(found) > 2 and not any(_is(item, pain) for pain in story["recurring"]))


def _is_answered(machine, question):
    cited = {session for item in machine.json("ask", question["q"])["items"] for session in item["sessions"]}
    return cited.issuperset(question["must"]) and cited.isdisjoint(question["must_not"] if question["must"] else cited)


def _about(rule, proposals):
    return [p for p in proposals if rule["session"] in p["sessions"] and rule["keyword"].lower() in p["text"].lower()]
