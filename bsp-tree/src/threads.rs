//! Work that is shared among threads if that is `worthwhile` and the `parallel` feature is on.

/// Runs both, perhaps side by side.
pub fn join<A: Send, B: Send>(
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

/// Calls `work` with at most `grain` items at a time, on several threads if there are more.
pub fn for_each<T: Send>(items: &mut [T], grain: usize, work: &(impl Fn(&mut [T]) + Sync)) {
    if items.len() <= grain {
        return work(items);
    }
    let (first, second) = items.split_at_mut(items.len() / 2);
    join(
        true,
        || for_each(first, grain, work),
        || for_each(second, grain, work),
    );
}

/// Runs `lead` with a function that starts `work` on a task, and waits for all of those.
pub(crate) fn spawning<T: Send, R>(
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
