"""What Playwright launches in place of Chromium.

It hands Chromium's arguments and the two ends of its debugging pipe to the orchestrator, which
connects them to a container. Then it stands for the browser's process until they are done.
"""

import os
import socket
import sys

if __name__ == "__main__":
    orchestrator = socket.socket(socket.AF_UNIX)
    orchestrator.connect(os.environ["APPYARD_SHIM_SOCKET"])
    socket.send_fds(orchestrator, [b"!"], [3, 4])
    orchestrator.sendall("\0".join(sys.argv[1:]).encode())
    orchestrator.shutdown(socket.SHUT_WR)
    os.closerange(3, 5)
    # `cat` waits as well as Python does, in a tenth of the memory.
    os.dup2(orchestrator.fileno(), 0)
    os.execvp("cat", ["cat"])
