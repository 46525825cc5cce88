"""Jobs that span the layers, a file each."""
