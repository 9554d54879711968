"""The same as `crazy8 train`."""

import typer

from crazy8_agents.cli.main import train

if __name__ == "__main__":
    typer.run(train)
