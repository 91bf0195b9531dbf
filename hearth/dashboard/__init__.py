"""What the operator sees. Processes report to Postgres and are asked through it, so nodes need share nothing else."""
