//! Products in two towers: QM31, and Wiedemann's binary tower of 128 bits.

use std::ffi::c_char;
use std::hint::black_box;

use p3_binary_field::{BinaryField128, Ghash128, TowerLevel, poly_basis};
use p3_field::*;
use p3_mersenne_31::{Mersenne31, QM31};

use crate::race::race;
use crate::{N, elements, map, pack, unpack};

type PackedGhash = <Ghash128 as Field>::Packing;
type Flat = [u64; 2];

unsafe extern "C" {
    safe fn qm31_backend() -> *const c_char;
    fn qm31_fe_mul_batch(r: *mut QM31, a: *const QM31, b: *const QM31, n: usize);
    safe fn tower128_backend() -> *const c_char;
    fn tower128_fe_mul_batch(r: *mut u128, a: *const u128, b: *const u128, n: usize);
    fn flat128_fe_from_bytes(r: *mut Flat, bytes: *const [u8; 16]) -> i32;
    fn flat128_fe_mul_batch(r: *mut Flat, a: *const Flat, b: *const Flat, n: usize);
}

pub fn qm31() {
    let [a, b] = [9, 10].map(elements::<Mersenne31, QM31>);
    let ours =
        |r: &mut [QM31]| unsafe { qm31_fe_mul_batch(r.as_mut_ptr(), a.as_ptr(), b.as_ptr(), N) };
    let (pa, pb) = (pack::<Mersenne31, QM31>(&a), pack::<Mersenne31, QM31>(&b));
    let packed = |r: &mut [_]| map(r, &pa, &pb, |a, b| a * b);

    let (mut r, mut s) = (a.clone(), pa.clone());
    ours(&mut r);
    packed(&mut s);
    assert!(r == unpack::<Mersenne31, QM31>(&s), "the products in QM31");
    race(
        "Products in QM31, 1,024 elements",
        qm31_backend,
        &mut || ours(&mut r),
        &mut [&mut || packed(&mut s)],
    );
}

/// Both sides take and give the tower's bits.
pub fn binary() {
    let (a, b) = (bits(11), bits(12));
    let ours = |r: &mut [u128]| unsafe {
        tower128_fe_mul_batch(r.as_mut_ptr(), a.as_ptr(), b.as_ptr(), N)
    };
    let single = |r: &mut [u128]| map(r, &a, &b, product);
    let mut spare = b.clone();
    let mut converted = |r: &mut [u128]| {
        for (copy, given) in [(&mut *r, &a), (&mut spare, &b)] {
            copy.copy_from_slice(black_box(given));
            poly_basis::from_tower_slice(copy);
        }
        for (x, y) in as_packed(r).iter_mut().zip(as_packed(&mut spare)) {
            *x *= *y;
        }
        poly_basis::to_tower_slice(black_box(r));
    };

    let (mut r, mut s, mut t) = (a.clone(), a.clone(), a.clone());
    ours(&mut r);
    single(&mut s);
    converted(&mut t);
    assert!(r == s && r == t, "the products in the binary tower");
    race(
        "Products in Binius128, 1,024 elements in the tower's basis",
        tower128_backend,
        &mut || ours(&mut r),
        &mut [&mut || single(&mut s), &mut || converted(&mut t)],
    );
}

/// Each side has its operands in a polynomial basis already, and leaves its results so.
pub fn binary_kept_flat() {
    let (mut a, mut b) = (bits(13), bits(14));
    let flat = |x: u128| {
        let mut element = [0; 2];
        unsafe { flat128_fe_from_bytes(&mut element, &x.to_be_bytes()) };
        element
    };
    let [fa, fb] = [&a, &b].map(|xs| xs.iter().copied().map(flat).collect::<Vec<_>>());
    let ours = |r: &mut [Flat]| unsafe {
        flat128_fe_mul_batch(r.as_mut_ptr(), fa.as_ptr(), fb.as_ptr(), N)
    };
    let mut r = fa.clone();
    ours(&mut r);
    assert!((0..N).all(|i| r[i] == flat(product(a[i], b[i]))), "flat");

    poly_basis::from_tower_slice(&mut a);
    poly_basis::from_tower_slice(&mut b);
    let (pa, pb) = (as_packed(&mut a), as_packed(&mut b));
    let mut s = pa.to_vec();
    race(
        "Products in Binius128, 1,024 elements kept in a flat basis",
        tower128_backend,
        &mut || ours(&mut r),
        &mut [&mut || map(&mut s, pa, pb, |a, b| a * b)],
    );
}

fn product(a: u128, b: u128) -> u128 {
    (BinaryField128::from_repr(a) * BinaryField128::from_repr(b)).to_repr()
}

fn as_packed(values: &mut [u128]) -> &mut [PackedGhash] {
    // A Ghash128 is a transparent u128.
    PackedGhash::pack_slice_mut(unsafe { &mut *(values as *mut [u128] as *mut [Ghash128]) })
}

fn bits(seed: u128) -> Vec<u128> {
    let next = |x: &u128| Some((x ^ x >> 61).wrapping_mul(u128::MAX / 0x3fd | 1));
    black_box(std::iter::successors(next(&seed), next).take(N).collect())
}
