"""The ways to run work: in this process, on local workers, on Dask or on Slurm. `dispatch` is the way in."""
