"""A simulated board among real devices."""

from actors.actor import Message
from actors.arrays import Image
from actors.messages import Frame
from actors.ports import Camera, Reply
from twin.devices.board import SimulatedBoard
from twin.devices.node_board import frame_work


class BoardGauges:
    def __init__(self, board: SimulatedBoard) -> None:
        self._board = board

    def read(self, reply: Reply) -> None:
        reply(self._board.vitals())


class PricedCamera:
    """A real camera on a simulated board, which takes its time over each frame."""

    def __init__(self, camera: Camera, board: SimulatedBoard) -> None:
        self._camera, self._board = camera, board

    def capture(self, reply: Reply) -> None:
        def spend(frame: Message) -> None:
            assert isinstance(frame, Frame)
            self._board.spend(frame_work(frame.view), reply, frame)

        self._camera.capture(spend)

    def pixels(self) -> Image:
        return self._camera.pixels()
