"""The assistants that convkb lives in: what each one reads, and where it lies on this machine."""
