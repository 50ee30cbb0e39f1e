//! Values with small numbers that are used again.

/// A vacant slot holds no value, so nothing can mistake it for one.
#[derive(Clone, Debug)]
pub(crate) struct Slots<T> {
    pub(crate) values: Vec<Option<T>>,
    vacant: Vec<u32>,
}

impl<T> Slots<T> {
    /// Starts with number 0.
    pub(crate) fn new(first: T) -> Self {
        Self {
            values: vec![Some(first)],
            vacant: Vec::new(),
        }
    }

    /// Adds the value that `make` gives for a vacant number, and returns that number.
    pub(crate) fn insert_with(&mut self, make: impl FnOnce(u32) -> T) -> u32 {
        let number = self.vacant.pop().unwrap_or_else(|| {
            self.values.push(None);
            self.values.len() as u32 - 1
        });
        self.values[number as usize] = Some(make(number));
        number
    }

    pub(crate) fn remove(&mut self, number: u32) -> T {
        self.vacant.push(number);
        (self.values[number as usize].take()).expect("a value is removed once")
    }
}
