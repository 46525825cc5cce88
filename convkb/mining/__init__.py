"""The stages that run at ingest. `pipeline` names them in order."""
