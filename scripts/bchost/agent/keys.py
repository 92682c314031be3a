"""The two key pairs: the owner's, which sends jobs, and the one by which agents are known.

Each file holds a private key and a certificate for it. The certificate only carries the public key
through TLS; nobody vouches for it, and its dates mean nothing.
"""

import datetime
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import BadInput


@dataclass(frozen=True)
class Keys:
    owner: Path
    agent: Path


def folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "barecycle"


def _keys() -> Keys:
    return Keys(folder() / "owner.pem", folder() / "agent.pem")


def find() -> Keys:
    keys = _keys()
    for file in keys.owner, keys.agent:
        if not file.exists():
            raise BadInput(f"there is no key {file}; copy owner.pem and agent.pem from whoever "
                           "made the agent, or make a new agent with `barecycle agent`")
        if file.stat().st_mode & 0o077:
            raise BadInput(f"other users can get at the key {file}; run `chmod 600` on it")
    return keys


def find_or_make() -> tuple[Keys, bool]:
    """Also says whether the keys are new. If only one of the two exists, that is an error."""
    keys = _keys()
    are_new = not keys.owner.exists() and not keys.agent.exists()
    if are_new:
        keys.owner.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file in keys.owner, keys.agent:
            # Linking a finished file never leaves half a key, and never replaces one.
            with tempfile.NamedTemporaryFile(dir=file.parent, buffering=0) as draft:
                draft.write(_new_pair(f"barecycle {file.stem}"))
                os.fsync(draft.fileno())
                os.link(draft.name, file)
    return find(), are_new


def _new_pair(name: str) -> bytes:
    from cryptography import x509  # This import is slow, and `run` does not need it.
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    certificate = x509.CertificateBuilder(
        subject, subject, key.public_key(), x509.random_serial_number(),
        datetime.datetime(2000, 1, 1), datetime.datetime(9999, 12, 31)).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    return (key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
            + certificate.public_bytes(pem))
