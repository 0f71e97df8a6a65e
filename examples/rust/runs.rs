//! Run-length coding for a C caller, without the standard library.
#![no_std]

use core::slice;

/// Writes a count and a byte for each run of `input`, and returns how many bytes that took.
#[no_mangle]
pub unsafe extern "C" fn pack(input: *const u8, length: usize, output: *mut u8, room: usize) -> usize {
    let mut input = slice::from_raw_parts(input, length).iter().peekable();
    let mut output = slice::from_raw_parts_mut(output, room).iter_mut();
    let mut written = 0;
    while let Some(&byte) = input.next() {
        let mut run = 1u8;
        while run < u8::MAX && input.next_if_eq(&&byte).is_some() {
            run += 1;
        }
        for (value, place) in [run, byte].iter().zip(&mut output) {
            *place = *value;
            written += 1;
        }
    }
    written
}

/// Returns the Adler-32 checksum of `input`.
#[no_mangle]
pub unsafe extern "C" fn adler(input: *const u8, length: usize) -> u32 {
    let (low, high) = slice::from_raw_parts(input, length).iter().fold((1, 0), |(low, high), &byte| {
        let low = (low + u32::from(byte)) % 65521;
        (low, (high + low) % 65521)
    });
    high << 16 | low
}
