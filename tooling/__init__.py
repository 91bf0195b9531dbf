"""What `bin/` and the wheel build run. It needs only the standard library, since it installs the rest."""
