"""`barecycle agent`: the agent with its keys, for a stick or for a boot server."""

import argparse
import tempfile
from ipaddress import IPv4Address, IPv4Interface
from pathlib import Path

from ..agent import address, keys, program
from ..base.errors import BadInput, Status
from ..stick import destination, disk, signing
from .image import add_sign_and_force


def fixed_address(text: str) -> IPv4Interface:
    try:
        own = IPv4Interface(text.strip())
    except ValueError:
        own = None
    if own is None or not 1 <= own.network.prefixlen <= 30:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not an address with the length of its prefix, such as 192.168.1.50/24")
    if (own.ip in (own.network.network_address, own.network.broadcast_address) or own.is_multicast
            or own.is_loopback or own.is_reserved or own.packed[0] == 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not an address that a machine can have")
    return own


def port(text: str) -> int:
    if not address.is_port(text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 1 to {address.LAST_PORT}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("-o", "--output", metavar="FILE", type=Path, help="write a disk image")
    where.add_argument("--dir", metavar="DIR", type=Path,
                       help="put the agent in a folder or on a mounted stick, keeping its results")
    where.add_argument("--efi", metavar="FILE", type=Path, help="write one file, for network boot")
    parser.add_argument("--address", metavar="A.B.C.D/N", type=fixed_address,
                        help="a fixed address (default: DHCP)")
    parser.add_argument("--gateway", metavar="A.B.C.D", type=IPv4Address,
                        help="with --address, the router that leads to the workstation")
    parser.add_argument("--port", metavar="N", type=port, default=address.DEFAULT_PORT,
                        help=f"the TCP port to listen on (default: {address.DEFAULT_PORT})")
    add_sign_and_force(parser)


def run(args: argparse.Namespace) -> int:
    _check_options(args)
    pairs, are_new = keys.find_or_make()
    if are_new:
        print(f"Made keys in {pairs.owner.parent}. Whoever has owner.pem can run code on the "
              "machines that boot this agent.")
    files = {disk.BOOT_FILE: program.make(pairs, args.port, args.address, args.gateway)}
    if args.sign:
        with tempfile.TemporaryDirectory(prefix="barecycle-") as folder:
            unsigned = Path(folder, "agent.efi")
            unsigned.write_bytes(files[disk.BOOT_FILE])
            files |= signing.signed_files(unsigned, *args.sign)
    if args.output:
        destination.write_image(args.output, files, disk.size_for(files, 0))
    elif args.dir:
        destination.write_folder(args.dir, files)
    else:
        destination.write_folder(args.efi.parent, {args.efi.name: files[disk.BOOT_FILE]})
    print(f"Wrote the agent to {args.output or args.dir or args.efi}")
    return Status.OK


def _check_options(args: argparse.Namespace) -> None:
    if args.gateway and not (args.address and args.gateway in args.address.network):
        raise BadInput("--gateway needs an --address in the same network")
    if args.output:
        destination.check_image(args.output, args.force)
    elif args.dir:
        destination.check_folder(args.dir, args.force)
        for secret in [keys.folder(), *(args.sign or [])[:1]]:
            if secret.resolve().is_relative_to(args.dir.resolve()):
                raise BadInput(f"{secret} holds a private key and would be on the stick; choose "
                               "another folder")
    elif args.efi.exists() and not args.efi.is_file():
        raise BadInput(f"{args.efi} is not a plain file")
    elif args.efi.exists() and not args.force and program.MARKER not in args.efi.read_bytes():
        raise BadInput(f"{args.efi} exists and is not an agent; --force overwrites it")
