"""Makes the generated files of `make install`, `make deb` and `make dist`. It is not installed."""
