"""What leaves PrepLab: data files, the script, the notebook and the fitted Pipeline."""
