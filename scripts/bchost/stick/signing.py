"""Secure Boot: key pairs, and signing the program with one."""

import subprocess
import sys
from pathlib import Path

from ..base import tools
from ..base.errors import BadInput
from . import disk

CERTIFICATE_FILE = "barecycle/barecycle.cer"
VALID_DAYS = 20 * 365


def make_key_pair(key: Path, certificate: Path) -> None:
    """RSA-2048 with SHA-256 is the one kind that every firmware accepts."""
    for file in key, certificate:
        if file.exists():
            raise BadInput(f"{file} exists already, and a key pair is never replaced")
    if key.resolve() == certificate.resolve():
        raise BadInput("the key and the certificate need a file each")
    key.touch(mode=0o600, exist_ok=False)
    try:
        if key.stat().st_mode & 0o077:
            raise BadInput(f"{key}: this file system cannot keep a file from other users; "
                           "choose another folder")
        tools.call("openssl", "req", "-x509", "-newkey", "rsa:2048", "-sha256", "-nodes",
                   "-days", str(VALID_DAYS), "-subj", "/CN=barecycle signing key",
                   "-addext", "extendedKeyUsage=codeSigning", "-keyout", key, "-out", certificate)
    except BadInput:
        key.unlink()
        raise


def signed_files(efi: Path, key: Path, certificate: Path) -> dict[str, bytes]:
    """The signed program, and the certificate in the form that firmware menus read."""
    # The conversion also drops a private key that is in the same file as the certificate.
    der = tools.call("openssl", "x509", "-in", certificate, "-outform", "DER")
    pem, signed = efi.with_name("certificate.pem"), efi.with_name("signed.efi")
    pem.write_bytes(tools.call("openssl", "x509", "-inform", "DER", stdin=der))
    # sbsign inherits the terminal, so that it can ask for a passphrase.
    command = [tools.find("sbsign"), "--key", str(key), "--cert", str(pem), "--output", str(signed)]
    if subprocess.run([*command, str(efi)], stdout=sys.stderr).returncode != 0:
        raise BadInput(f"could not sign with {key}; is it the private key of {certificate}?")
    return {disk.BOOT_FILE: signed.read_bytes(), CERTIFICATE_FILE: der}
