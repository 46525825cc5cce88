"""Keeping the store current and whole: catch-up, cycle, watch, doctor, forget, backup, merge, schedule, demo."""
