#!/usr/bin/env python3
"""Runs Neo4j and its Browser on this machine alone, without Docker. It needs Java 17+ and Maven.

The password of the user `neo4j` is NEO4J_PASSWORD as it stands at the first start.
"""

import argparse
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from favourites import write_favourites

HERE = Path(__file__).parent
POM = HERE / "pom.xml"
HOST = "127.0.0.1"
FETCH = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
OPENED = ("java.nio", "java.io", "sun.nio.ch")
SETTINGS = """\
# launch.py writes this file at each start.
server.default_listen_address={host}
server.default_advertised_address={host}
server.bolt.listen_address=:{bolt_port}
server.bolt.advertised_address=:{bolt_port}
server.http.listen_address=:{http_port}
server.http.advertised_address=:{http_port}
server.memory.pagecache.size=512m
server.directories.import=import
dbms.security.auth_enabled=true
db.transaction.monitor.check.interval=250ms
db.tx_log.rotation.retention_policy=keep_none
dbms.usage_report.enabled=false
client.allow_telemetry=false
"""


def fetch(home: Path) -> Path:
    """The folder of jars. It appears whole or not at all, so that later starts work offline."""
    jars = home / f"lib-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    if not jars.exists():
        say(f"Fetching Neo4j into {home}, once (140 MB).")
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            target = Path(scratch, "lib")
            options = ["-DincludeScope=runtime", "-Dmdep.prependGroupId=true"]
            command = [program("mvn"), "-q", "-B", "-f", str(POM), FETCH, *options]
            if subprocess.call([*command, f"-DoutputDirectory={target}"], stdout=sys.stderr):
                sys.exit("Maven could not fetch Neo4j: check the connection, and run it again.")
            shutil.unpack_archive(next(target.glob("*neo4j-browser*")), target / "web", "zip")
            target.rename(jars)
    return jars


def add_browser_files(web: Path, http_port: int) -> None:
    """Neo4j serves them beside the Browser, which reads guides and styles only over HTTP."""
    folder = web / "browser" / "kgreason"
    folder.mkdir(exist_ok=True)
    shutil.copy(HERE / "style.grass", folder)
    guide = (HERE / "guide.html").read_text("utf-8")
    (folder / "guide.html").write_text(guide.replace(":7474/", f":{http_port}/"), "utf-8")
    write_favourites(folder / "favourites.zip")


def set_password(java: list[str], home: Path, password: str) -> None:
    # In an argument file, since every user of the machine can read a command line.
    quoted = password.replace("\\", "\\\\").replace('"', '\\"')
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        arguments = Path(scratch, "arguments")
        arguments.write_text(f'org.neo4j.cli.AdminTool dbms set-initial-password -- "{quoted}"')
        done = subprocess.run([*java, f"@{arguments}"], capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().replace(password, "***").partition("\n")[0]
        sys.exit(f"Neo4j, which needs Java 17 or 21, could not start: {cause}")


def start(options: argparse.Namespace, home: Path) -> subprocess.Popen[bytes]:
    for port in (options.bolt_port, options.http_port):
        if listening(port):
            sys.exit(f"Port {port} is taken: choose others with --bolt-port and --http-port.")
    password = os.environ.get("NEO4J_PASSWORD", "")
    is_new = not (home / "data" / "databases" / "system").exists()
    if is_new and len(password) < 8:
        sys.exit("Set NEO4J_PASSWORD to a password of your own, of 8 characters or more.")
    (home / "conf").mkdir(exist_ok=True)
    (home / "conf" / "neo4j.conf").write_text(SETTINGS.format(host=HOST, **vars(options)))
    os.environ |= {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")}
    jars = fetch(home)
    add_browser_files(jars / "web", options.http_port)
    java = [program("java"), f"-Xmx{options.heap}", "-cp", f"{jars}/web{os.pathsep}{jars}/*"]
    java += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED]
    if is_new:
        set_password(java, home, password)
    folders = [f"--home-dir={home}", f"--config-dir={home / 'conf'}"]
    with (home / "console.log").open("wb") as log:
        command = [*java, "org.neo4j.server.CommunityEntryPoint", *folders, "--console-mode"]
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"There is no {name} on PATH: install Java and Maven.")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--home", default="~/.kgreason-neo4j", help="for program and data (default: %(default)s)")
    add("--bolt-port", type=int, default=7687, help="default: %(default)s")
    add("--http-port", type=int, default=7474, help="for the Browser (default: %(default)s)")
    add("--heap", default="1g", help="Java's memory (default: %(default)s)")
    add("--fetch-only", action="store_true", help="fetch Neo4j, and do not start it")
    add("command", nargs="*", help="after --: run this once Neo4j is up, then stop Neo4j")
    options = parser.parse_args()
    home = Path(options.home).expanduser().absolute()
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    if options.fetch_only:
        fetch(home)
        return 0
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with start(options, home) as server:
        try:
            while server.poll() is None and not listening(options.http_port):  # it opens last
                time.sleep(0.2)
            if server.poll() is None:
                say(f"Neo4j is up: --store bolt://{HOST}:{options.bolt_port}")
                browser = f"http://localhost:{options.http_port}/browser/"
                say(f"Open {browser}, sign in, and run :play {browser}kgreason/guide.html")
                if options.command:
                    return subprocess.call(options.command)
            server.wait()
            sys.exit(f"Neo4j stopped: {home / 'console.log'} says why.")
        except KeyboardInterrupt:
            return 130
        finally:
            server.terminate()


if __name__ == "__main__":
    sys.exit(main())
