"""Every generated file, and the data that its template is given."""
