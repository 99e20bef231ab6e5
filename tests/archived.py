"""Small WARC and HAR files, written byte by byte so that they can be wrong."""

import gzip
import json

HTML = "<!doctype html><html><body><p>Café words, long enough to be a page</p></body></html>".encode()


def http(body=HTML, *headers, status="200 OK", type="text/html; charset=utf-8"):
    lines = [f"HTTP/1.1 {status}", *([f"Content-Type: {type}"] if type else []), *headers, "", ""]
    return "\r\n".join(lines).encode() + body


def record(block, path="", type="response", **fields):
    fields = {"type": type, "target_uri": f"http://a.test/{path}", **fields}
    lines = [f"WARC-{name.replace('_', '-')}: {value}" for name, value in fields.items()]
    return (
        "\r\n".join(["WARC/1.1", *lines, f"Content-Length: {len(block)}", "", ""]).encode()
        + block
        + b"\r\n\r\n"
    )


def warc(records, packed=True):
    return b"".join(gzip.compress(one, mtime=0) if packed else one for one in records)


def exchange(path, text, type="text/html", status=200, use="document", **content):
    request = {"url": f"http://a.test/{path}", "headers": [{"name": "Cookie", "value": "sid=hush"}]}
    response = {"status": status, "content": {"mimeType": type, "text": text, **content}}
    return {"request": request, "response": response, "_resourceType": use}


def har(*entries):
    return json.dumps({"log": {"entries": entries}})
