//! Work that is shared among threads if that is `worthwhile` and the `parallel` feature is on.

/// Runs both, perhaps side by side.
pub(super) fn join<A: Send, B: Send>(
    worthwhile: bool,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "parallel")]
    if worthwhile {
        return rayon::join(first, second);
    }
    let _ = worthwhile;
    (first(), second())
}

/// Runs `lead` with a function that starts `work` on a task, and waits for all of those.
pub(super) fn spawning<T: Send, R>(
    worthwhile: bool,
    work: impl Fn(T) + Sync,
    lead: impl FnOnce(&dyn Fn(T)) -> R,
) -> R {
    #[cfg(feature = "parallel")]
    if worthwhile {
        let work = &work;
        return rayon::in_place_scope(|scope| lead(&|task| scope.spawn(move |_| work(task))));
    }
    let _ = worthwhile;
    lead(&work)
}
