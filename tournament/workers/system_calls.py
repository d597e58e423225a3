"""The system calls that a sandboxed process may make. Any other fails with EPERM.

None of them starts a process or reaches another, opens a network connection, or changes another
file's mode, owner, dates or attributes. Landlock judges the paths.
"""

import errno
import fcntl
import functools
import os
import socket
import termios
from collections.abc import Iterator
from typing import Any

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg

_PLAIN = """
read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync flock
ftruncate sendfile fadvise64 getdents64 getcwd chdir fchdir umask
stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
brk mmap munmap mremap mprotect madvise msync mincore membarrier
futex set_robust_list rseq sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack pause
alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday
time times poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
sendto recvfrom getsockname shutdown
getpid gettid getuid geteuid getgid getegid getrlimit getrusage uname sysinfo getrandom
"""
_CLONE_THREAD, _NAME_THREAD = 0x10000, 15
_COMMANDS = ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK")


def _with_arguments() -> Iterator[tuple[Any, ...]]:
    yield "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)
    yield "prctl", Arg(0, EQ, _NAME_THREAD)
    yield "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0)
    # asyncio needs a pair. Unlike a pair for datagrams, it can't send to an address.
    yield "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    for command in _COMMANDS:  # F_SETOWN would signal another process.
        yield "fcntl", Arg(1, EQ, getattr(fcntl, f"F_{command}"))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        yield "ioctl", Arg(1, EQ, request)
    # Landlock passes over O_PATH and, before Linux 6.2, O_TRUNC on a file that is opened to read.
    for call, flags in (("open", 1), ("openat", 2)):
        yield call, Arg(flags, MASKED_EQ, os.O_PATH | os.O_TRUNC, 0)
        for mode in (os.O_WRONLY, os.O_RDWR):
            yield call, Arg(flags, MASKED_EQ, os.O_PATH | os.O_ACCMODE, mode)


def _allow(rules: Any, calls: list[tuple[Any, ...]]) -> None:
    for name, *conditions in calls:
        # An architecture lacks some of the older calls, and an older libseccomp the newer.
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(ALLOW, name, *conditions)


@functools.cache
def allowed() -> Any:
    """The filter, but for the rules that name the process itself."""
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    _allow(rules, [*zip(_PLAIN.split()), *_with_arguments()])
    rules.add_rule(ERRNO(errno.ENOTSUP), "listxattr")
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")  # The C library then starts threads with clone.
    return rules


def restrict(only_scratch_is_writable: bool) -> None:
    """If no other path can be changed, it may set modes and dates, as `shutil.copy` does."""
    rules = allowed()
    if only_scratch_is_writable:
        _allow(rules, [("chmod",), ("fchmodat",), ("utimensat", Arg(1, NE, 0), Arg(3, EQ, 0))])
    for name in ("kill", "tgkill"):
        rules.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()))
    rules.load()
