"""Serves moto on a free loopback port, and makes boto3 calls to it.

Prints the URL. Then each line of input is a JSON list of a service, an operation and its
parameters, and is answered by one line of JSON. Ends with its input. The operation `requests` of
the service `moto` gives the number of requests served since it was last called.
"""

import json
import logging
import sys
from typing import Any
from urllib.request import Request, urlopen

import boto3  # type: ignore[import-not-found]
from moto.server import ThreadedMotoServer  # type: ignore[import-not-found]


class RequestCounter(logging.Filter):
    """Counts the line that the server logs for each request, and lets only errors through."""

    def __init__(self) -> None:
        super().__init__()
        self.served: list[float] = []

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno == logging.INFO:
            # Unlike adding to a number, this is safe from many threads.
            self.served.append(record.created)
        return record.levelno >= logging.ERROR

    def take(self) -> int:
        served, self.served = self.served, []
        return len(served)


REQUESTS = RequestCounter()


def call(url: str, service: str, operation: str, parameters: Any) -> Any:
    if (service, operation) == ("moto", "requests"):
        return REQUESTS.take()
    if service == "moto":
        headers = {"Content-Type": "text/plain"}
        request = Request(f"{url}/moto-api/{operation}", parameters.encode(), headers)
        with urlopen(request) as response:
            return response.status
    client = boto3.client(
        service,
        endpoint_url=url,
        region_name="us-east-1",
        aws_access_key_id="testing",
        aws_secret_access_key="testing",
    )
    return getattr(client, operation)(**parameters)


def main() -> None:
    logging.getLogger("werkzeug").setLevel(logging.INFO)
    logging.getLogger("werkzeug").addFilter(REQUESTS)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    host, port = server.get_host_and_port()
    url = f"http://{host}:{port}"
    print(json.dumps(url), flush=True)
    for line in sys.stdin:
        print(json.dumps(call(url, *json.loads(line)), default=str), flush=True)
    server.stop()


if __name__ == "__main__":
    main()
