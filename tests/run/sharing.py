#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""The host and a guest use the same files, in turn and at once.

This program runs on both sides. The guest's copy evaluates each line that the host's sends it.
"""

import errno
import fcntl
import mmap
import os
import signal
import sqlite3
import struct
import subprocess
import sys
import tempfile
import time

# Read-only to a guest, and old enough for it to cache. Tests never change it.
SETTLED = "/usr/lib/os-release"


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except OSError as error:
        return errno.errorcode[error.errno]
    except sqlite3.OperationalError:
        return "refused"


def read(name):
    with open(name) as file:
        return file.read()


def write(name, text, mode="w"):
    with open(name, mode) as file:
        file.write(text)


def append(name, letter, count):
    fd = os.open(name, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    for _ in range(count):
        os.write(fd, letter * 2999 + b"\n")
    os.close(fd)


def add_one(name, lock, count):
    fd = os.open(name, os.O_RDWR)
    for _ in range(count):
        lock(fd, fcntl.LOCK_EX)
        os.pwrite(fd, b"%08d" % (int(os.pread(fd, 8, 0)) + 1), 0)
        lock(fd, fcntl.LOCK_UN)
        time.sleep(0.001)
    os.close(fd)


def add_one_mapped(name, lock, count):
    with open(name, "r+b") as file, mmap.mmap(file.fileno(), 0) as view:
        for _ in range(count):
            lock(file, fcntl.LOCK_EX)
            view[:8] = b"%08d" % (int(view[:8]) + 1)
            lock(file, fcntl.LOCK_UN)
            time.sleep(0.003)


def holder(fd, start):
    query = struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, start, 1, 0)
    kind, _, first, length, pid = struct.unpack("hhqqi4x", fcntl.fcntl(fd, fcntl.F_GETLK, query))
    return None if kind == fcntl.F_UNLCK else (first, length, pid)


def in_child(function):
    """Starts a process. finish() gives what the function returned there."""
    source, sink = os.pipe()
    pid = os.fork()
    if pid == 0:
        os.write(sink, repr(outcome(function)).encode())
        os._exit(0)
    os.close(sink)
    return pid, source


def finish(child):
    status = os.waitpid(child[0], 0)[1]
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else eval(os.read(child[1], 999))


def wait_with_alarm(fd, lock):
    def ring(*_):
        raise OSError(errno.ETIME, "alarm")

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    lock(fd, fcntl.LOCK_EX)


def cross_locks(fd):
    """Two processes each take a byte, and then want the other's."""
    def take(mine, theirs):
        fcntl.lockf(fd, fcntl.LOCK_EX, 1, mine)
        while not holder(fd, theirs):
            time.sleep(0.01)
        write(f"has{mine}", "")
        while not os.path.exists(f"has{theirs}"):
            time.sleep(0.01)
        fcntl.lockf(fd, fcntl.LOCK_EX, 1, theirs)

    children = [in_child(lambda: take(0, 1)), in_child(lambda: take(1, 0))]
    return sorted(str(finish(child)) for child in children)


def insert(name, count):
    database = sqlite3.connect(name, timeout=200, isolation_level=None)
    database.execute("pragma synchronous = off")
    for _ in range(count):
        database.execute("insert into t values (randomblob(900))")
        time.sleep(0.002)
    database.close()


def serve():
    for line in sys.stdin:
        print(repr(outcome(eval, line, globals())), flush=True)


def start(expression):
    print(expression, file=process.stdin, flush=True)


def result():
    return eval(process.stdout.readline())


def guest(expression):
    start(expression)
    return result()


def check(name, actual, expected):
    results.append(actual == expected)
    print("ok" if results[-1] else "not ok", len(results), "-", name)
    if not results[-1]:
        print(f"# got {actual!r:.300}, expected {expected!r:.300}")


def test_turns():
    seen = []
    guest("(kept := os.open('turns', os.O_RDWR | os.O_CREAT))")
    for turn in range(100):
        write("turns", f"{turn:04}", "r+")
        os.utime("turns", (0, 0))
        seen.append(guest("os.pread(kept, 9, 0)"))
    check("an open file shows each change, even with its size and time kept",
          seen, [b"%04d" % turn for turn in range(100)])
    guest("os.pwrite(kept, b'back', 0)")
    check("a write that has returned is on the host", read("turns"), "back")

    write("new", "replacement")
    os.rename("new", "turns")
    check("a file that the host replaced stays itself",
          guest("os.ftruncate(kept, 2), os.pread(kept, 9, 0), os.fstat(kept).st_nlink"),
          (None, b"ba", 0))
    check("and its name leads to the new one", guest("read('turns')"), "replacement")

    os.mkdir("folder")
    guest("(folder := os.open('folder', os.O_RDONLY))")
    os.rename("folder", "moved")
    guest("os.mkdir('inner', dir_fd=folder)")
    check("so does a folder that it renamed",
          (os.listdir("moved"), guest("os.path.exists('folder')")), (["inner"], False))


def test_read_only(outside):
    name = f"{outside}/input"
    seen = [guest(f"read({name!r})")]
    write(name, "a" * 100000)
    seen.append(guest(f"(old := open({name!r})).read(1)"))
    write(f"{outside}/next", "b" * 200000)
    os.rename(f"{outside}/next", name)
    seen += [guest(f"set(old.read()), len(read({name!r}))")]
    check("a read-only folder shows the host's changes whole",
          seen, ["ENOENT", "a", ({"a"}, 200000)])
    check("an old file that is read-only can be locked",
          guest(f"fcntl.lockf(open({SETTLED!r}), fcntl.LOCK_SH), read({SETTLED!r})"),
          (None, read(SETTLED)))


def test_appends():
    start("[finish(c) for c in [in_child(lambda: append('log', b'g', 150)) for _ in 'ab']]")
    count = 0
    while not os.path.exists("log") or read("log").count("g") < 300 * 2999:
        append("log", b"h", 5)
        count += 5
        time.sleep(0.01)
    result()
    check("appends from both sides stay whole", sorted(read("log").split()),
          ["g" * 2999] * 300 + ["h" * 2999] * count)


def test_locks(kind):
    lock = getattr(fcntl, kind)
    write(kind, "00000000")
    start(f"add_one({kind!r}, fcntl.{kind}, 200)")
    add_one(kind, lock, 200)
    result()
    check(f"{kind} guards a counter", read(kind), "00000400")
    start(f"add_one_mapped({kind!r}, fcntl.{kind}, 100)")
    add_one_mapped(kind, lock, 200)
    result()
    check("and one that both sides have mapped", read(kind), "00000700")

    fd = os.open(kind, os.O_RDWR)
    lock(fd, fcntl.LOCK_EX)
    guest(f"(fd := os.open({kind!r}, os.O_RDWR)), (lock := fcntl.{kind}) and 0")
    check("the host's lock is in the guest's way", guest("lock(fd, fcntl.LOCK_SH | fcntl.LOCK_NB)"),
          "EAGAIN")
    check("a signal ends the wait for it", guest("wait_with_alarm(fd, lock)"), "ETIME")
    check("and one that waits can be killed",
          guest("(c := in_child(lambda: lock(fd, fcntl.LOCK_EX))), time.sleep(0.3), "
                "os.kill(c[0], 9), finish(c)")[-1], -9)
    start("lock(fd, fcntl.LOCK_EX)")
    lock(fd, fcntl.LOCK_UN)
    result()
    check("the guest's is in the host's",
          outcome(lock, fd, fcntl.LOCK_SH | fcntl.LOCK_NB), "EAGAIN")
    guest("os.close(fd)")
    check("until it closes the file", outcome(lock, fd, fcntl.LOCK_EX | fcntl.LOCK_NB), None)
    os.close(fd)


def test_record_locks():
    guest("(fd := os.open('records', os.O_RDWR | os.O_CREAT))")
    check("a deadlock is found", guest("cross_locks(fd)"), ["EDEADLOCK", "None"])
    guest("fcntl.lockf(fd, fcntl.LOCK_EX, 10, 20), fcntl.lockf(fd, fcntl.LOCK_UN, 2, 24)")
    check("a lock's range and holder are told",
          guest("finish(in_child(lambda: [holder(fd, at) for at in (20, 24, 29)]))"),
          [(20, 4, guest("os.getpid()")), None, (26, 4, guest("os.getpid()"))])


def test_sqlite():
    database = sqlite3.connect("plain.db", isolation_level=None)
    database.execute("create table t (x)")
    start("insert('plain.db', 50)")
    insert("plain.db", 50)
    result()
    check("SQLite works from both sides",
          database.execute("select count(*), * from t, pragma_integrity_check").fetchone()[::2],
          (100, "ok"))

    sqlite3.connect("wal.db").executescript("pragma journal_mode = wal; create table t (x)") \
        .connection.close()
    guest("(wal := sqlite3.connect('wal.db')).execute('select * from t').fetchall()")
    check("in WAL mode it works within the guest",
          guest("insert('wal.db', 3), wal.execute('select count(*) from t').fetchone()")[1], (3,))
    index = os.open("wal.db-shm", os.O_RDWR)
    check("and the host is kept out meanwhile",
          outcome(fcntl.lockf, index, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, 128), "EAGAIN")
    guest("wal.close()")
    insert("wal.db", 1)
    check("but not afterwards",
          guest("sqlite3.connect('wal.db').execute('select count(*) from t').fetchone()"), (4,))


def test_mappings_and_attributes():
    write("mapped", "." * 8192)
    guest("len(view := mmap.mmap(os.open('mapped', os.O_RDWR), 0))")
    guest("view.write(b'stored'), view.flush()")
    check("msync() brings stores to the host", read("mapped")[:7], "stored.")
    if outcome(os.setxattr, "mapped", "user.a", b"host") is None:
        seen = guest("os.getxattr('mapped', 'user.a'), os.setxattr('mapped', 'user.b', b'guest')")
        check("extended attributes pass", (seen[0], os.getxattr("mapped", "user.b")),
              (b"host", b"guest"))
    else:
        check("extended attributes pass # SKIP /tmp has none", True, True)


def main():
    global process, results
    results = []
    with tempfile.TemporaryDirectory(dir="/tmp") as work, \
            tempfile.TemporaryDirectory(dir=os.environ["HEDDLE_STAGE"]) as outside:
        os.chdir(work)
        process = subprocess.Popen(
            [f"{os.environ['HEDDLE_STAGE']}/bin/heddle", "run", "--devices=0", __file__, "serve"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        test_turns()
        test_read_only(outside)
        test_appends()
        test_locks("flock")
        test_locks("lockf")
        test_record_locks()
        test_sqlite()
        test_mappings_and_attributes()
        guest("view.write(b' and left')")
        process.stdin.close()
        check("stores reach the host when the command ends", (process.wait(), read("mapped")[:16]),
              (0, "stored and left."))
    print(f"1..{len(results)}")


serve() if sys.argv[1:] else main()
