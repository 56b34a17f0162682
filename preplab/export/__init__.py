"""What leaves PrepLab: data files, the script, the bundle of both, and the report."""
