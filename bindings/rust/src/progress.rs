use std::any::Any;
use std::ffi::c_void;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use crate::call::borrowed_str;
use crate::sys;

/// How far a long call has come.
///
/// A callback gets it on the thread that made the call, and may query and write to the engine. It returns
/// [`ControlFlow::Break`] to stop the call with [`Status::Cancelled`](crate::Status::Cancelled). If it panics, the call
/// is cancelled likewise, and the panic then goes on in the caller.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done, for a person.
    pub stage: &'a str,
    /// Of this stage, from 0 to 1.
    pub fraction: f64,
    /// Since the call began.
    pub elapsed: Duration,
}

/// The callback of a call that was given none.
pub(crate) fn go_on(_: Progress<'_>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

struct Relay<'a> {
    callback: &'a mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
    panic: Option<Box<dyn Any + Send>>,
}

/// Gives `call` a C callback and its user data, which are valid until it returns, and resumes the callback's panic.
pub(crate) fn with_progress<T>(
    mut callback: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    call: impl FnOnce(sys::recsys_progress_callback, *mut c_void) -> T,
) -> T {
    let mut relay = Relay { callback: &mut callback, panic: None };
    let outcome = call(Some(relay_progress), (&raw mut relay).cast());
    if let Some(panic) = relay.panic {
        panic::resume_unwind(panic);
    }
    outcome
}

unsafe extern "C" fn relay_progress(progress: *const sys::recsys_progress, user_data: *mut c_void) -> i32 {
    // SAFETY: both are valid during the callback, which comes on the thread that waits in `with_progress`.
    let (progress, relay) = unsafe { (&*progress, &mut *user_data.cast::<Relay<'_>>()) };
    if relay.panic.is_some() {
        return 1;
    }
    let flow = panic::catch_unwind(AssertUnwindSafe(|| {
        // SAFETY: the string is valid during the callback.
        let stage = unsafe { borrowed_str(progress.stage) };
        (relay.callback)(Progress {
            stage,
            fraction: progress.fraction,
            elapsed: Duration::from_secs_f64(progress.seconds),
        })
    }));
    let flow = flow.unwrap_or_else(|panic| {
        relay.panic = Some(panic);
        ControlFlow::Break(())
    });
    flow.is_break().into()
}
