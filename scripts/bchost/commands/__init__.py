"""cli.py picks a command. Each other module is one, with add_arguments(parser) and run(args)."""
