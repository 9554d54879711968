"""The ``crazy8`` command. `main` declares it; the other modules do the work, and are imported only to do it."""
