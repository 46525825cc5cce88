"""Write convkb/text/data/traditional.txt from OpenCC's table: a line of Traditional forms, then their Simplified ones.

The table is shipped, not loaded from OpenCC, because the search index depends on it staying the same.
"""

from importlib.resources import files
from pathlib import Path

TARGET = Path(__file__).parent.parent / "convkb" / "text" / "data" / "traditional.txt"
# Taiwan's everyday forms, which OpenCC keeps in tables of variants.
VARIANTS = {"著": "着", "妳": "你", "裡": "里", "麽": "么"}


def main() -> None:
    table = (files("opencc") / "dictionary" / "TSCharacters.txt").read_text("utf-8")
    pairs = {row[0]: row[2] for row in table.splitlines() if row[0] != row[2] and max(row[0], row[2]) <= "\u9fff"}
    pairs |= VARIANTS
    pairs = {old: pairs.get(new, new) for old, new in pairs.items()}
    TARGET.write_text(f"{''.join(pairs)}\n{''.join(pairs.values())}\n", "utf-8")


if __name__ == "__main__":
    main()
