"""The dashboard's server. It needs the extra [web]."""
