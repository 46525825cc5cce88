"""A local knowledge base of your conversations with AI assistants.

Every Python name but `__version__` is internal; programs use the command line, the `v_*` views or MCP.
"""

__version__ = "0.3.0"
