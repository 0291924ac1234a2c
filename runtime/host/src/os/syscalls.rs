//! The system calls that a confined program may make.
//!
//! It is a list of what is allowed, so that whatever a newer kernel adds is refused. The rest fail as "not
//! implemented", which makes C libraries fall back to the older call.

use libc::*;
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{BackendError, BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};
use std::collections::BTreeMap;

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Files, as far as Landlock lets them.
    SYS_openat, SYS_openat2, SYS_close, SYS_close_range, SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64,
    SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2, SYS_pwritev2, SYS_lseek, SYS_fstat, SYS_newfstatat, SYS_statx,
    SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir,
    SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_truncate, SYS_ftruncate, SYS_fsync, SYS_fdatasync,
    SYS_flock, SYS_fcntl, SYS_dup, SYS_dup3, SYS_umask, SYS_copy_file_range, SYS_splice,
    // Memory.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_membarrier,
    // Processes and threads.
    SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_set_robust_list,
    SYS_set_tid_address, SYS_rseq, SYS_prctl, SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam,
    SYS_sched_getscheduler, SYS_getpriority, SYS_pidfd_open, SYS_restart_syscall, SYS_rt_sigaction, SYS_rt_sigprocmask,
    SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_rt_sigpending, SYS_sigaltstack,
    // Who and where it is. Without capabilities, the `set` calls change nothing.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups, SYS_getresuid,
    SYS_getresgid, SYS_setresuid, SYS_setresgid, SYS_getpgid, SYS_getsid, SYS_getrusage, SYS_capget, SYS_uname,
    SYS_sysinfo, SYS_times, SYS_getcpu, SYS_getrandom,
    // Time and waiting.
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_setitimer,
    SYS_getitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime,
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2,
    // Talking to its own children.
    SYS_pipe2, SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getpeername,
    SYS_getsockopt, SYS_setsockopt,
    // To install the later filters, or a stricter one of its own.
    SYS_seccomp,
];

/// Older forms of the same calls.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_HERE: &[c_long] = &[
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir, SYS_rmdir, SYS_unlink,
    SYS_rename, SYS_renameat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_fork,
    SYS_vfork, SYS_arch_prctl, SYS_getpgrp, SYS_getrlimit, SYS_time, SYS_alarm, SYS_pause, SYS_fadvise64, SYS_sendfile,
];
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_HERE: &[c_long] = &[];

/// Allowed only where Landlock keeps signals among the confined processes.
const SIGNALS: &[c_long] = &[SYS_kill, SYS_tgkill, SYS_tkill, SYS_pidfd_send_signal];

/// These fail as "not permitted", which says more to whoever reads the program's output. Landlock does not govern modes
/// and owners, and a process that left its group would escape the time limit.
const NOT_PERMITTED: &[c_long] =
    &[SYS_socket, SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_setsid, SYS_setpgid];

/// These fail as they do on a disk without extended attributes, which `ls` and `cp` take in silence.
const NOT_SUPPORTED: &[c_long] =
    &[SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr];

/// To be applied in order.
pub fn filters(signals_are_scoped: bool) -> Result<[BpfProgram; 3], BackendError> {
    let signals = if signals_are_scoped { SIGNALS } else { &[] };
    let always = |calls: &[c_long]| calls.iter().map(|call| (*call, Vec::new())).collect::<BTreeMap<_, _>>();
    let when =
        |argument, size, test, value| SeccompRule::new(vec![SeccompCondition::new(argument, size, test, value)?]);

    let mut allowed = always(&[ALLOWED, ALLOWED_HERE, signals].concat());
    let namespaces =
        CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;
    allowed.insert(SYS_clone, vec![when(0, Qword, MaskedEq(namespaces as u64), 0)?]);
    // Its own limits only, and times only through a file that it has open.
    allowed.insert(SYS_prlimit64, vec![when(0, Dword, Eq, 0)?]);
    allowed.insert(SYS_utimensat, vec![when(1, Qword, Eq, 0)?]);
    // A datagram pair could still send to any socket by its address.
    let pairs = [SOCK_STREAM, SOCK_SEQPACKET].map(|kind| when(1, Dword, MaskedEq(0xf), kind as u64));
    allowed.insert(SYS_socketpair, pairs.into_iter().collect::<Result<_, _>>()?);
    #[allow(clippy::unnecessary_cast, reason = "the type of a request differs between C libraries")]
    let requests = [FIONBIO, FIONREAD, FIOCLEX, FIONCLEX, TCGETS, TCGETS2, TIOCGWINSZ]
        .map(|request| when(1, Dword, Eq, request as u64));
    allowed.insert(SYS_ioctl, requests.into_iter().collect::<Result<_, _>>()?);

    let (errno, arch) = (|code| SeccompAction::Errno(code as u32), std::env::consts::ARCH.try_into()?);
    Ok([
        SeccompFilter::new(allowed, errno(ENOSYS), SeccompAction::Allow, arch)?.try_into()?,
        SeccompFilter::new(always(NOT_PERMITTED), SeccompAction::Allow, errno(EPERM), arch)?.try_into()?,
        SeccompFilter::new(always(NOT_SUPPORTED), SeccompAction::Allow, errno(ENOTSUP), arch)?.try_into()?,
    ])
}
