"""The environment behind `./run`. It starts before anything is installed: standard library only."""
