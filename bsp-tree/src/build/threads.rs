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
        use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

        let (work, unfinished) = (&work, &AtomicUsize::new(0));
        return rayon::in_place_scope(|scope| {
            lead(&|task| {
                // Tasks that wait take memory, so with enough of them the lead does the next itself.
                if unfinished.load(Relaxed) >= 4 * rayon::current_num_threads() {
                    return work(task);
                }
                unfinished.fetch_add(1, Relaxed);
                scope.spawn(move |_| {
                    work(task);
                    unfinished.fetch_sub(1, Relaxed);
                });
            })
        });
    }
    let _ = worthwhile;
    lead(&work)
}
