"""Other services' messages as plain text: `message` in `slack`, `discord` and `github`.

What a reader couldn't follow is rewritten: ids, links, times and structure. Marks of emphasis and code fences stay as
they were typed, as in any message here. Nothing does I/O, and a value of the wrong type counts as missing.
"""
