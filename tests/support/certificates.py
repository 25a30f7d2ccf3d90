"""A certificate for loopback, signed by itself."""

import shutil
import ssl
import subprocess

import pytest


def self_signed(folder):
    """Return a server's context, and the files of its certificate and its key."""
    if not shutil.which("openssl"):
        pytest.skip("it makes its certificate with openssl")
    pem, key = folder / "company.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1"
    (config := folder / "openssl.cnf").write_text("[req]\ndistinguished_name = dn\n[dn]\n")
    files = ["-config", config, "-out", pem, "-keyout", key]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, key)
    return tls, pem, key
