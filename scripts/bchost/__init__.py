"""The host side of barecycle: it builds, boots and shows, and measures nothing itself."""

VERSION = "0.1.0"
