"""`python -m foldcheck`."""

from foldcheck.cli import main

raise SystemExit(main())
