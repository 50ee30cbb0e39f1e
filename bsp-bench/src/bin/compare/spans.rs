//! The time that all threads together spend in each tracing span.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tracing::Subscriber;
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, Registry};

use crate::table::figure;

/// A span's name, after those of the spans that it is inside.
type Names = Vec<&'static str>;

/// How often each span was open, and for how long.
#[derive(Clone, Default)]
pub(crate) struct SpanTimes(Arc<Mutex<BTreeMap<Names, (usize, Duration)>>>);

impl SpanTimes {
    /// Starts to time the spans of every thread. A process can do so once.
    pub(crate) fn install() -> Self {
        let times = Self::default();
        tracing::subscriber::set_global_default(Registry::default().with(times.clone()))
            .expect("there is no other subscriber");
        times
    }

    /// A line for each span, with its share of one of `steps` repetitions.
    pub(crate) fn report(&self, steps: usize) -> String {
        let mut report = format!("\n{:24} {:>9} {:>9}", "span", "ms", "calls");
        for (names, &(calls, time)) in self.0.lock().expect("no thread panicked").iter() {
            let name = "  ".repeat(names.len() - 1) + names[names.len() - 1];
            let [time, calls] =
                [time.as_secs_f64() * 1e3, calls as f64].map(|all| figure(all / steps as f64));
            report += &format!("\n{name:24} {time:>9} {calls:>9}");
        }
        report
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for SpanTimes {
    fn on_new_span(&self, _: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let span = context.span(id).expect("the span is open");
        span.extensions_mut().insert(Instant::now());
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        let span = context.span(&id).expect("the span is open");
        let elapsed = span
            .extensions()
            .get()
            .map_or(Duration::ZERO, Instant::elapsed);
        let names = span.scope().from_root().map(|it| it.name()).collect();
        let mut times = self.0.lock().expect("no thread panicked");
        let (calls, time) = times.entry(names).or_default();
        (*calls, *time) = (*calls + 1, *time + elapsed);
    }
}
