"""Letting an assistant or a model server judge the exchanges."""
