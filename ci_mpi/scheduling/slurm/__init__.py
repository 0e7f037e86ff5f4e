"""Cells built in Slurm jobs."""
