"""Turns the user's sources into a Linux program and a UEFI application."""
