"""The other end of `isolated.stream`. It imports nothing that its task does not."""

import os
import pickle
import sys


def main() -> None:
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints is no result.

    def send(kind: str, value: object) -> None:
        pickle.dump((kind, value), results, pickle.HIGHEST_PROTOCOL)
        results.flush()

    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        for item in function(*arguments):
            send("item", item)
        send("end", None)
    except MemoryError:
        send("memory", None)
    except BaseException as error:  # A panic in a Rust library is no Exception.
        is_ours = type(error).__module__.startswith("preplab")
        send("error", error if is_ours else RuntimeError(str(error) or type(error).__name__))


if __name__ == "__main__":
    main()
