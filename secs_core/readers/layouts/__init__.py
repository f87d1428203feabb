"""Step 2: a layout turns cells into results. They are `log`, `rankings`, `scores` and `square`."""
