"""The boot stick, as a disk image or a mounted folder: writing it, signing for it, reading it."""
