"""Named tuples as JSON can hold them."""

from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any


def jsonable(value: Any) -> Any:
    """Return the value in plain types. Decimals become strings, since a JSON number would be read as a float."""
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, dict):
        return {name: jsonable(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(inner) for inner in value]
    return f"{value:f}" if isinstance(value, Decimal) else str(value) if isinstance(value, date | Path) else value
