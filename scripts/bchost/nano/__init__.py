"""From nanoBench's command lines and event files to kernels like any other."""
