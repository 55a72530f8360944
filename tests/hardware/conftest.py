import datetime as dt
import time
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline_s = time.monotonic() + 45
        while not (outcome := condition()):
            assert time.monotonic() < deadline_s, "it never happened"
            time.sleep(0.02)
        return outcome

    return wait


@pytest.fixture(scope="session")
def self_signed():
    """Writes ca.pem and key.pem for 127.0.0.1."""
    return _self_signed


def _self_signed(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), dt.datetime.now(dt.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test broker"), dt.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    (folder / "ca.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )


@pytest.fixture
def abreast(request, _running):
    """These tests mostly wait, so the first case of one starts all its cases, each on a thread."""
    [cases] = [mark.args[1] for mark in request.node.iter_markers("parametrize")]

    def run(script, case):
        pool, futures = _running
        if request.function not in futures:
            futures[request.function] = {other: pool.submit(script, other) for other in cases}
        futures[request.function][case].result()

    return run


@pytest.fixture(scope="module")
def _running():
    with ThreadPoolExecutor(16) as pool:
        yield pool, {}
