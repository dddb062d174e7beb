"""Runs a command, and writes to descriptor 3 what it and all its descendants used.

A process that outlives its parent is charged to nobody unless a subreaper adopts it, and Node cannot become one.
"""
import ctypes, json, os, resource, sys, time

PR_SET_CHILD_SUBREAPER = 36
if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
    sys.exit("Cannot become a subreaper.")
os.set_inheritable(3, False)

started = time.time()
command = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
try:
    while True:
        pid, status = os.wait()
        if pid == command:
            ended, code = time.time(), os.waitstatus_to_exitcode(status)
except ChildProcessError:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)

os.write(3, json.dumps({
    "code": code,
    "startedAt": started * 1000,
    "wallMs": (ended - started) * 1000,
    "cpuMs": (used.ru_utime + used.ru_stime) * 1000,
    "largestMb": used.ru_maxrss / 1024,
}).encode())
