"""Finding messages: literally, through `chunks`, and by their words, through `segments`."""
