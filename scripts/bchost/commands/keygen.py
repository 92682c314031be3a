"""`barecycle keygen`: a key pair for `image --sign`."""

import argparse
import shlex
from pathlib import Path

from ..base.errors import Status
from ..stick import signing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", type=Path,
                        help="the file for the private key, which only you can read")
    parser.add_argument("certificate", metavar="CERT", type=Path,
                        help="the file for the certificate, which the firmware must be given")


def run(args: argparse.Namespace) -> int:
    signing.make_key_pair(args.key, args.certificate)
    pair = shlex.join([str(args.key), str(args.certificate)])
    print(f"Keep {args.key} off the stick. To sign: barecycle image --sign {pair} ...")
    return Status.OK
