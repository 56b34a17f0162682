"""What any long-running program needs: cache, jobs, threads, progress, files, limits, errors."""
