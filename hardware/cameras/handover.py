"""What the capture process and its parent agree on. Each imports this, and nothing else of the other's."""

import struct

HEADER = struct.Struct("<QdIII")
"""The frame's number, when it came, its height, its width, and how many bytes follow: rows of BGR, perhaps padded.

Number 0 marks the end, and its bytes are any remarks on a file.
"""

BEHIND = "the stream falls behind"
