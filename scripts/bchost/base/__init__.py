"""What every other folder needs: exit statuses, other programs, ELF files and our own folders."""
