"""The server lets in only its own page, and ends when that has gone."""

import asyncio
import http.client
import os
from urllib.parse import urlsplit

import aiohttp
import pytest

from tests.app.running import running_app
from tests.app.surveys import as_csv, survey

_SHORT = """
from logit_xl import limits
from logit_xl.app import jobs
jobs._LATER_WAIT, limits.UPLOAD_BYTES = 0.2, 99_000
"""


@pytest.fixture(scope="module")
def address():
    with running_app() as (_, printed):
        yield urlsplit(printed)


def get(address, path, **headers):
    connection = http.client.HTTPConnection(address.netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


def test_the_page_is_on_loopback_and_may_reach_nothing_else(address):
    response = get(address, address.path)
    assert address.hostname == "127.0.0.1" and len(address.path) > 30 and b"Drop a file" in response.read()
    policy = response.getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy and f"connect-src ws://{address.netloc};" in policy


@pytest.mark.parametrize("path", ["/", "/index.html", "/wrong/", "/wrong/socket", "/%C3%A9/", "//"])
def test_the_token_is_needed(address, path):
    assert get(address, path).status == 403


@pytest.mark.parametrize("name", ["", "socket"])
@pytest.mark.parametrize(
    "headers", [{"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}]
)
def test_another_site_is_refused_even_with_the_token(address, name, headers):
    assert get(address, address.path + name, **headers).status == 403


@pytest.mark.parametrize(
    "name", ["../server.py", "..%2Fserver.py", "%2Fpage.js", "blocks.d.ts", "static/page.js"]
)
def test_no_path_is_opened(address, name):
    assert get(address, address.path + name).status == 404


def converse(address, talk):
    async def run():
        async with aiohttp.ClientSession() as session, session.ws_connect(f"{address}socket") as socket:
            return await asyncio.wait_for(talk(socket), 60)

    return asyncio.run(run())


def test_an_upload_past_the_limit_is_cut_off():
    async def talk(socket):
        await socket.send_bytes(bytes(99_001))
        return (await socket.receive()).data

    with running_app(before=_SHORT) as (_, address):
        assert converse(address, talk) == aiohttp.WSCloseCode.MESSAGE_TOO_BIG


def test_it_writes_nothing_and_ends_when_the_page_has_gone(tmp_path):
    content = as_csv(survey(100))
    source = {"id": "1", "name": "a.csv", "size": len(content)}

    async def talk(socket):
        await socket.send_bytes(content)
        study = {"data": source, "model": "Voted ~ Age"}
        await socket.send_json({"study": study, "screen": "data", "save": "workbook", "attached": source})
        async for frame in socket:
            if frame.type is aiohttp.WSMsgType.BINARY:
                return frame.data
        return None

    changed = tmp_path.stat().st_mtime_ns  # which even a file that is deleted again would move
    folders = os.environ | {"TMPDIR": str(tmp_path), "HOME": str(tmp_path)}
    with running_app(before=_SHORT, cwd=tmp_path, env=folders) as (process, address):
        assert converse(address, talk).startswith(b"PK")
        assert process.wait(20) == 0
    assert tmp_path.stat().st_mtime_ns == changed
