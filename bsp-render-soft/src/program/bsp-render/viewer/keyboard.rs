//! Every key press, however long a frame takes.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use minifb::{InputCallback, Key};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Press {
    pub(super) key: Key,
    pub(super) with_shift: bool,
    /// Whether the key was already held down.
    pub(super) is_repeat: bool,
}

/// The window tells a clone of each event. Asking it once a frame would miss a key that is up again by then.
#[derive(Clone, Default)]
pub(super) struct Keyboard(Rc<RefCell<State>>);

#[derive(Default)]
struct State {
    held: HashSet<Key>,
    presses: Vec<Press>,
}

impl Keyboard {
    /// The presses since the last call.
    pub(super) fn take_presses(&self) -> Vec<Press> {
        std::mem::take(&mut self.0.borrow_mut().presses)
    }

    pub(super) fn has_shift(&self) -> bool {
        let held = &self.0.borrow().held;
        held.contains(&Key::LeftShift) || held.contains(&Key::RightShift)
    }

    /// Forgets what is held. A window that has lost the focus is not told when a key comes up.
    pub(super) fn release_all(&self) {
        self.0.borrow_mut().held.clear();
    }
}

impl InputCallback for Keyboard {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        let with_shift = self.has_shift();
        let state = &mut *self.0.borrow_mut();
        if is_down {
            let is_repeat = !state.held.insert(key);
            state.presses.push(Press {
                key,
                with_shift,
                is_repeat,
            });
        } else {
            state.held.remove(&key);
        }
    }
}
