"""The subcommands of `hearth agent` other than `run`."""
