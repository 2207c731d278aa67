//! The stopwatch.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{CStr, c_char};
use std::time::{Duration, Instant};

/// With `--time`, prints our least time and that of Plonky3's fastest idiom.
/// They take turns, so that all meet the same noise.
pub fn race(
    name: &str,
    target: extern "C" fn() -> *const c_char,
    ours: &mut dyn FnMut(),
    idioms: &mut [&mut dyn FnMut()],
) {
    if !std::env::args().any(|argument| argument == "--time") {
        return;
    }
    let (mut our_least, mut their_least) = (f64::MAX, f64::MAX);
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(800) {
        our_least = our_least.min(nanoseconds(ours));
        for idiom in idioms.iter_mut() {
            their_least = their_least.min(nanoseconds(idiom));
        }
    }
    let target = unsafe { CStr::from_ptr(target()) }.to_string_lossy();
    println!("Plonky3\t{name}\t{target}\t{their_least:.1}\t{our_least:.1}");
}

/// Several calls, so that reading the clock counts for little.
fn nanoseconds(call: &mut dyn FnMut()) -> f64 {
    const CALLS: u32 = 8;
    let start = Instant::now();
    (0..CALLS).for_each(|_| call());
    start.elapsed().as_nanos() as f64 / f64::from(CALLS)
}

/// Starts every array on a cache line, or the luck of an address would decide a race.
struct Aligned;

#[global_allocator]
static ALLOCATOR: Aligned = Aligned;

unsafe impl GlobalAlloc for Aligned {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc(layout.align_to(64).unwrap_unchecked()) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout.align_to(64).unwrap_unchecked()) }
    }
}
