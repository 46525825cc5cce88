from convkb.knowledge.note_input import NewNote
from convkb.knowledge.noting import add_notes
from convkb.pages.reporting import refresh_notes


def _note(machine, *new):
    with machine.opened() as (store, env):
        return add_notes(store, env, list(new))


def _page(machine, name):
    with machine.opened() as (store, env):
        refresh_notes(store, env)
    return (machine.store / "notes" / name).read_text("utf-8")


def test_stale_and_weak_lessons_leave_a_full_page_first(machine):
    def lesson(number, day, confidence):
        text = "".join(chr(0x4E00 + number * 61 + step) for step in range(60))
        return NewNote(kind="lesson", text=text, origin="person", day=day, details={"confidence": confidence})

    fresh, strong, weak = lesson(0, "2026-07-30", 0.61), lesson(1, "2026-05-01", 1.0), lesson(2, "2026-07-10", 0.62)
    _note(machine, fresh, strong, weak, *(lesson(number, "2026-06-01", 0.8) for number in range(3, 25)))
    page = _page(machine, "LESSONS.md")
    assert 2500 < len(page.replace("\n", "\r\n").encode()) <= 3000
    assert fresh.text in page and strong.text in page and weak.text not in page
    assert machine.rows("SELECT count(*) FROM v_insights") == [(25,)]


def test_a_todo_moves_from_open_to_done_and_then_leaves_the_board(machine):
    (todo,) = _note(machine, NewNote(kind="todo", text="明天交房租", origin="person"))
    assert "- [ ] 明天交房租 · 2026-08-01 到期" in _page(machine, "taskboard.md")
    machine.now = "2026-09-10T09:00:00+08:00"
    assert "已过期" in _page(machine, "taskboard.md")
    machine.run("mark", "i" + todo.key[1:], "done")
    assert "- [x] 明天交房租 · 2026-09-10 完成" in _page(machine, "taskboard.md")
    machine.now = "2026-10-10T09:00:00+08:00"
    assert "房租" not in _page(machine, "taskboard.md")
