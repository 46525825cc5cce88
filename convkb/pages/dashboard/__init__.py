"""The dashboard's pages: what each shows, and the templates that `serve` and diary/dashboard.html share."""
