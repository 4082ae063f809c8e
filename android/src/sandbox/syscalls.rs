//! The system calls that a confined JVM may make. Any other fails as if the kernel lacked it.

use std::collections::BTreeMap;

use anyhow::Result;
use seccompiler::BpfProgram;

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn filters() -> Result<Vec<BpfProgram>> {
    drover_common::refuse!("the sandbox for apps needs Linux on x86-64")
}

#[cfg(target_arch = "x86_64")]
pub(super) fn filters() -> Result<Vec<BpfProgram>> {
    use libc::*;
    use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
    use seccompiler::{
        SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule, TargetArch,
    };

    #[rustfmt::skip]
    let free = [
        SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_sendfile, SYS_ftruncate,
        SYS_close, SYS_dup, SYS_dup2, SYS_dup3, SYS_pipe, SYS_pipe2, SYS_socketpair, SYS_getdents64, SYS_fstatfs,
        SYS_stat, SYS_fstat, SYS_lstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_access, SYS_faccessat, SYS_faccessat2,
        SYS_readlink, SYS_readlinkat, SYS_getcwd, SYS_mkdir, SYS_mkdirat, SYS_rmdir, SYS_unlink, SYS_unlinkat,
        SYS_rename, SYS_renameat, SYS_renameat2, SYS_execve, SYS_exit, SYS_exit_group,
        SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_brk, SYS_membarrier,
        SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_arch_prctl, SYS_sched_yield,
        SYS_sched_getaffinity, SYS_getcpu, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack,
        SYS_restart_syscall, SYS_poll, SYS_ppoll, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_wait, SYS_epoll_pwait,
        SYS_eventfd2, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday,
        SYS_time, SYS_times, SYS_getrusage, SYS_getrlimit, SYS_sysinfo, SYS_uname, SYS_getrandom,
        SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
        // For installing the filters after this one.
        SYS_seccomp,
    ];
    // Landlock does not guard a file's mode, owner or times. Syncing only costs time, since nothing here lasts.
    #[rustfmt::skip]
    let ignored = [
        SYS_chmod, SYS_fchmod, SYS_fchmodat, SYS_chown, SYS_fchown, SYS_utimes, SYS_utimensat, SYS_futimesat,
        SYS_fsync, SYS_fdatasync,
    ];

    let rule = |argument, test, value: c_int| {
        SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value as u64)?])
    };
    let one_of = |argument, values: &[c_int]| {
        values.iter().map(|value| rule(argument, Eq, *value)).collect::<Result<_, _>>()
    };
    // Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    let opening = |flags| -> Result<_> {
        let writing = |mode| rule(flags, MaskedEq(O_ACCMODE as u64), mode);
        Ok(vec![rule(flags, MaskedEq(O_TRUNC as u64), 0)?, writing(O_WRONLY)?, writing(O_RDWR)?])
    };
    let always = |calls: &[c_long]| calls.iter().map(|call| (*call, Vec::new())).collect::<BTreeMap<_, _>>();
    let mut allowed = always(&[&free[..], &ignored, &[SYS_socket]].concat());
    allowed.extend([
        (SYS_open, opening(1)?),
        (SYS_openat, opening(2)?),
        (SYS_clone, vec![rule(0, MaskedEq(CLONE_THREAD as u64), CLONE_THREAD)?]),
        (SYS_prlimit64, one_of(0, &[0])?),
        (SYS_prctl, one_of(0, &[PR_SET_NAME, PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS])?),
        (SYS_ioctl, one_of(1, &[FIONREAD as c_int])?),
        // Not F_SETOWN, which has the kernel send signals.
        (
            SYS_fcntl,
            one_of(
                1,
                &[F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC, F_GETLK, F_SETLK, F_SETLKW],
            )?,
        ),
    ]);

    let fail = |error: c_int| SeccompAction::Errno(error as u32);
    let filter = |calls, otherwise, action| {
        Ok(SeccompFilter::new(calls, otherwise, action, TargetArch::x86_64)?.try_into()?)
    };
    [
        filter(allowed, fail(ENOSYS), SeccompAction::Allow),
        filter(always(&ignored), SeccompAction::Allow, fail(0)),
        // As in flight mode.
        filter(always(&[SYS_socket]), SeccompAction::Allow, fail(ENETUNREACH)),
    ]
    .into_iter()
    .collect()
}
