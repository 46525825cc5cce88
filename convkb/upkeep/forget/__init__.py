"""Forgetting: choosing what goes, erasing it, and naming the copies that convkb may not touch."""
