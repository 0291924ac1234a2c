"""The real registry, a proxy that meddles with it, and a collector. All are on loopback."""

import http.client
import json
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from homes import eventually
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as otlp


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Registry:
    def __init__(self, folder, http=None, **more):
        self.port = free_port()
        self.host = f"127.0.0.1:{self.port}"
        folder.mkdir(exist_ok=True)
        storage = {"filesystem": {"rootdirectory": str(folder / "data")}}
        config = {"version": 0.1, "http": {"addr": self.host, **(http or {})}, "storage": storage, **more}
        self.config = folder / "config.yml"
        self.config.write_text(json.dumps(config))
        self.start()

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(["docker-registry", "serve", self.config], env={"PATH": "/usr/bin"}, **quiet)
        eventually(self.is_up)

    def is_up(self):
        with socket.socket() as connection:
            return connection.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.kill()
        self.process.wait()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, headers, body = self.server.answer(self)
        self.send_response(status)
        for name, value in {"content-length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_HEAD = do_GET

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`meddle` sees each request first, and may answer it with a status, headers and a body."""

    request_queue_size = 512

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.host = f"127.0.0.1:{self.server_port}"
        self.meddle = lambda _request: None
        self.requests = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, request):
        self.requests.append(request)
        return self.meddle(request) or self.usual_answer(request)

    def handle_error(self, *_):
        """Tests kill clients in the middle of a request."""


class Proxy(Server):
    def __init__(self, registry):
        super().__init__()
        self.registry = registry

    def usual_answer(self, request):
        connection = http.client.HTTPConnection(self.registry.host)
        connection.request(request.command, request.path, request.body, dict(request.headers))
        response = connection.getresponse()
        return response.status, {name.lower(): value for name, value in response.getheaders()}, response.read()


def plain(value):
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [plain(item) for item in value.array_value.values]
    if kind == "kvlist_value":
        return {item.key: plain(item.value) for item in value.kvlist_value.values}
    return getattr(value, kind)


class Collector(Server):
    """Keeps each log as a dict of its own and its resource's attributes."""

    def __init__(self):
        super().__init__()
        self.logs = []
        self.config = f'[export]\notlp = "http://{self.host}"\n'

    def usual_answer(self, request):
        assert (request.path, request.headers["content-type"]) == ("/v1/logs", "application/x-protobuf")
        for resource in otlp.ExportLogsServiceRequest.FromString(request.body).resource_logs:
            for log in (log for scope in resource.scope_logs for log in scope.log_records):
                attributes = {item.key: plain(item.value) for item in [*resource.resource.attributes, *log.attributes]}
                own = {"name": log.event_name, "time": log.time_unix_nano, "severity": log.severity_text}
                self.logs.append(attributes | own)
        return self.success()

    def success(self, **partial_success):
        answer = otlp.ExportLogsServiceResponse(partial_success=partial_success or None)
        return 200, {"content-type": "application/x-protobuf"}, answer.SerializeToString()

    def ids(self):
        return [log["tenter.id"] for log in self.logs if log["name"] == "tenter.event"]
