//! The stacks that hooks run on, kept from one call to the next as wasmtime's pool keeps them. Mapping and unmapping one
//! for each hook would be a tenth of its cost, and the whole pool takes too long to set up for one event.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use wasmtime::{StackCreator, StackMemory};

/// A multiple of every page size.
const GUARD: usize = 64 << 10;

#[derive(Clone, Default)]
pub struct Stacks {
    spare: Arc<Mutex<Vec<Mapping>>>,
}

/// A guard that cannot be touched, and above it the stack.
struct Mapping(Range<usize>);

struct Lent(Option<Mapping>, Stacks);

impl Mapping {
    fn new(length: usize) -> io::Result<Self> {
        // SAFETY: the mapping is new, and only a part of it is changed.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let base = libc::mmap(std::ptr::null_mut(), length, libc::PROT_NONE, flags, -1, 0);
            if base == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            let mapping = Self(base.expose_provenance()..base.addr() + length);
            match libc::mprotect(base.byte_add(GUARD), length - GUARD, libc::PROT_READ | libc::PROT_WRITE) {
                0 => Ok(mapping),
                _ => Err(io::Error::last_os_error()),
            }
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the range is this value's own mapping, and nothing runs on it.
        unsafe { libc::munmap(self.0.start as *mut _, self.0.len()) };
    }
}

// SAFETY: each stack is lent to one call at a time, and is new where it must be zeroed.
unsafe impl StackCreator for Stacks {
    fn new_stack(&self, size: usize, zeroed: bool) -> wasmtime::Result<Box<dyn StackMemory>> {
        let length = GUARD + size.next_multiple_of(GUARD);
        let spare = self.spare.lock().expect("no holder panics").pop_if(|spare| !zeroed && spare.0.len() == length);
        Ok(Box::new(Lent(Some(spare.map_or_else(|| Mapping::new(length), Ok)?), self.clone())))
    }
}

// SAFETY: the range is aligned to pages, lies right above its guard, and is mapped until this is dropped.
unsafe impl StackMemory for Lent {
    fn top(&self) -> *mut u8 {
        self.range().end as *mut u8
    }

    fn range(&self) -> Range<usize> {
        let Mapping(whole) = self.0.as_ref().expect("it is taken only on drop");
        whole.start + GUARD..whole.end
    }

    fn guard_range(&self) -> Range<*mut u8> {
        (self.range().start - GUARD) as *mut u8..self.range().start as *mut u8
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.1.spare.lock().expect("no holder panics").extend(self.0.take());
    }
}
