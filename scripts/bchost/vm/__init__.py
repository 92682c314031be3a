"""Starts QEMU, and follows a run in it from boot to boot."""
