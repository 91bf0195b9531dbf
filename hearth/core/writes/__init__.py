"""The write path. Sends, read marks, edits, deletes, reactions, joining and leaving are all jobs.

`batcher.py` takes a job in, `queue.py` gives it its turn, `committer.py` locks and authorises its batch, and the file
that is named for its kind applies it.
"""
