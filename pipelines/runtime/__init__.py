"""What every job runs in: the runner, the models, the store and the output folder."""
