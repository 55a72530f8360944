import ssl
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from hardware import stream
from twin import InputError, watch
from twin.scenario.devices import public_name


@pytest.fixture
def camera():
    """An MJPEG camera on loopback. Each picture's brightness is the camera's `shade`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/live"):
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                while not server.done.wait(0.02):
                    if not server.frozen:
                        jpeg = cv2.imencode(".jpg", np.full((90, 160, 3), server.shade, np.uint8))[1].tobytes()
                        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                        self.wfile.write(head.encode() + jpeg + b"\r\n")

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.shade, server.frozen, server.done = 50, False, threading.Event()
    server.url = f"http://admin:hunter2@127.0.0.1:{server.server_port}/live"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.done.set()
    server.shutdown()


def test_a_slow_reader_gets_fresh_pictures_and_a_frozen_camera_is_reopened(camera, monkeypatch, until):
    def a_pause_shows_the_new_shade():
        camera.shade = 250 - camera.shade
        time.sleep(0.3)
        return round(live.read().image.mean(), -1) == camera.shade

    with closing(stream.Stream(camera.url)) as live:
        live.read()
        until(a_pause_shows_the_new_shade)
        last, camera.frozen = live.read().number, True
        monkeypatch.setattr(stream, "_NEXT_FRAME_S", 0.3)
        until(lambda: live.read() is None)
        camera.frozen = False
        assert live.read().number > last


def test_a_live_camera_is_watched_on_the_wall_clock_and_its_password_is_written_nowhere(camera, tmp_path):
    watched = watch(camera.url, tmp_path, duration="2s", fps=5)
    assert 2 <= watched.frames <= 12
    assert len((tmp_path / "scores.csv").read_text().splitlines()) >= watched.frames
    assert not any("hunter2" in path.read_text() for path in tmp_path.iterdir())


def test_a_camera_s_own_certificate_is_trusted_only_when_it_is_given(camera, tmp_path, self_signed):
    self_signed(tmp_path)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    camera.socket, url = tls.wrap_socket(camera.socket, server_side=True), camera.url.replace("http", "https")
    with closing(stream.Stream(url)) as wary, closing(stream.Stream(f"{url}#ca={tmp_path}/ca.pem")) as trusting:
        assert (wary.read(), wary.cure.endswith("#ca=FILE")) == (None, True)
        assert trusting.read().image.mean() == pytest.approx(50, abs=2)


def test_a_camera_that_never_answers_is_reported_and_earlier_results_stay(camera, tmp_path):
    (tmp_path / "alerts.jsonl").write_text("earlier")
    with pytest.raises(InputError, match=r"^http://127.0.0.1:\d+ gives no picture"):
        watch(camera.url.replace("live", "wrong?token=secret"), tmp_path, overwrite=True)
    assert (tmp_path / "alerts.jsonl").read_text() == "earlier"


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("rtsp://admin:hun@ter2@cam.local:554/live", "rtsp://cam.local:554"),
        ("http://cam.local/user=admin&password=hunter2", "http://cam.local"),
        ("http://cam.local/v?user=a@b.c&pwd=hunter2", "the http camera"),
        ("rtsp://admin:12/hunter2@cam.local/live", "the rtsp camera"),
        ("/dev/video0", "/dev/video0"),
    ],
)
def test_a_camera_s_name_holds_nothing_that_could_be_a_password(source, name):
    assert public_name(source) == name
