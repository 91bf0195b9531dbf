"""The write path of sends and read marks: a job waits in the batcher, and commits with its batch."""
