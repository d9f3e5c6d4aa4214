"""HTTP on httptools, which by itself would buffer an address or headers of any length."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEAD_BYTES = 2**16


class BoundedHttp(HttpToolsProtocol):
    _buffered = 0  # bytes since the parser last handed anything over

    def data_received(self, data: bytes) -> None:
        self._buffered += len(data)
        super().data_received(data)
        if self._buffered > HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The address and headers are longer than {HEAD_BYTES // 1024} kB.")

    def on_headers_complete(self) -> None:
        self._buffered = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._buffered = 0
        super().on_body(body)
