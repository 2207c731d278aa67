//! Loops of a prover. Our C reads and writes Plonky3's own slices of elements.
//! Plonky3 gets them already packed, a coefficient to a register, and may leave its results so.

mod race;
mod towers;

use std::ffi::c_char;
use std::hint::black_box;

use p3_baby_bear::BabyBear;
use p3_field::extension::BinomialExtensionField;
use p3_field::*;
use p3_goldilocks::Goldilocks;
use race::race;

const N: usize = 1024;

type B4 = BinomialExtensionField<BabyBear, 4>;
type G2 = BinomialExtensionField<Goldilocks, 2>;
type PackedB = <BabyBear as Field>::Packing;
type PackedB4 = <B4 as ExtensionField<BabyBear>>::ExtensionPacking;

// Plonky3's elements are transparent arrays of words, which is what the two specs' layouts say.
unsafe extern "C" {
    safe fn babybear4_backend() -> *const c_char;
    fn babybear4_fold(r: *mut B4, a: *const B4, beta: *const B4, b: *const B4, n: usize);
    fn babybear4_weigh(r: *mut B4, a: *const B4, w: *const BabyBear, n: usize);
    fn babybear4_fe_inv_batch(r: *mut B4, a: *const B4, n: usize);
    safe fn goldilocks2_backend() -> *const c_char;
    fn goldilocks2_fe_mul_batch(r: *mut G2, a: *const G2, b: *const G2, n: usize);
}

fn main() {
    fold();
    dot_product();
    products();
    inverses();
    unreduced();
    towers::qm31();
    towers::binary();
    towers::binary_kept_flat();
}

fn fold() {
    let [a, b, c] = [1, 2, 3].map(elements::<BabyBear, B4>);
    let beta = c[0];
    let ours =
        |r: &mut [B4]| unsafe { babybear4_fold(r.as_mut_ptr(), a.as_ptr(), &beta, b.as_ptr(), N) };
    let (pa, pb) = (pack::<BabyBear, B4>(&a), pack::<BabyBear, B4>(&b));
    let by_element = |r: &mut [PackedB4]| map(r, &pa, &pb, |a, b| a + (b - a) * beta);
    let spread = PackedB4::from(beta);
    let by_packed = |r: &mut [PackedB4]| map(r, &pa, &pb, |a, b| a + (b - a) * spread);

    let (mut r, mut s, mut t) = (a.clone(), pa.clone(), pa.clone());
    ours(&mut r);
    by_element(&mut s);
    by_packed(&mut t);
    assert!(r == unpack::<BabyBear, B4>(&s) && s == t, "the fold");
    race(
        "The fold a + β(b − a) in BabyBear^4, 1,024 elements",
        babybear4_backend,
        &mut || ours(&mut r),
        &mut [&mut || by_element(&mut s), &mut || by_packed(&mut t)],
    );
}

fn dot_product() {
    let (a, w) = (
        elements::<BabyBear, B4>(4),
        elements::<BabyBear, BabyBear>(5),
    );
    let ours = || {
        let mut r = B4::ZERO;
        unsafe { babybear4_weigh(&mut r, a.as_ptr(), w.as_ptr(), N) };
        r
    };
    // Plonky3 delays reductions within a chunk. The best size depends on the CPU.
    fn theirs<const CHUNK: usize>(a: &[PackedB4], w: &[PackedB]) -> B4 {
        let lanes = chunked_linear_combination::<CHUNK, _, _>(black_box(a), w);
        black_box(unpack_one(lanes).sum())
    }
    fn unpack_one(lanes: PackedB4) -> impl Iterator<Item = B4> {
        <PackedB4 as PackedFieldExtension<BabyBear, B4>>::to_ext_iter([lanes])
    }
    let (pa, pw) = (pack::<BabyBear, B4>(&a), PackedB::pack_slice(&w));

    assert_eq!(ours(), theirs::<8>(&pa, pw), "the dot product");
    race(
        "Dot product of BabyBear^4 with BabyBear, 1,024 elements",
        babybear4_backend,
        &mut || _ = ours(),
        &mut [
            &mut || _ = theirs::<4>(&pa, pw),
            &mut || _ = theirs::<8>(&pa, pw),
            &mut || _ = theirs::<16>(&pa, pw),
            &mut || _ = theirs::<64>(&pa, pw),
        ],
    );
}

fn products() {
    let (a, b) = (elements::<Goldilocks, G2>(6), elements::<Goldilocks, G2>(7));
    let ours = |r: &mut [G2]| unsafe {
        goldilocks2_fe_mul_batch(r.as_mut_ptr(), a.as_ptr(), b.as_ptr(), N)
    };
    let (pa, pb) = (pack::<Goldilocks, G2>(&a), pack::<Goldilocks, G2>(&b));
    let packed = |r: &mut [_]| map(r, &pa, &pb, |a, b| a * b);
    let single = |r: &mut [G2]| map(r, &a, &b, |a, b| a * b);

    let (mut r, mut s, mut t) = (a.clone(), pa.clone(), a.clone());
    ours(&mut r);
    packed(&mut s);
    single(&mut t);
    assert!(r == unpack::<Goldilocks, G2>(&s) && r == t, "the products");
    race(
        "Products in Goldilocks^2, 1,024 elements",
        goldilocks2_backend,
        &mut || ours(&mut r),
        &mut [&mut || packed(&mut s), &mut || single(&mut t)],
    );
}

fn inverses() {
    let a = elements::<BabyBear, B4>(8);
    let ours = |r: &mut [B4]| unsafe { babybear4_fe_inv_batch(r.as_mut_ptr(), a.as_ptr(), N) };
    let pa = pack::<BabyBear, B4>(&a);
    let usual = || black_box(batch_multiplicative_inverse(black_box(&a)));
    let packed = |r: &mut [PackedB4]| {
        let invert = invert_packed_extension::<BabyBear, B4>;
        batch_multiplicative_inverse_general(black_box(&pa), black_box(r), invert)
    };

    let (mut r, mut s) = (a.clone(), pa.clone());
    ours(&mut r);
    packed(&mut s);
    assert!(
        r == usual() && r == unpack::<BabyBear, B4>(&s),
        "the inverses"
    );
    race(
        "Batch inversion in BabyBear^4, 1,024 elements",
        babybear4_backend,
        &mut || ours(&mut r),
        &mut [&mut || _ = usual(), &mut || packed(&mut s)],
    );
}

/// Plonky3 lets a Goldilocks coefficient be any 64-bit word, so p and above must do as inputs.
fn unreduced() {
    const P: u64 = Goldilocks::ORDER_U64;
    let words = [0, 1, 1 << 32, P - 1, P, P + 1, u64::MAX - 1, u64::MAX].map(Goldilocks::new);
    let element = |i: usize| G2::new([words[i % 8], words[i / 8 % 8]]);
    let (a, b): (Vec<G2>, Vec<G2>) = (0..4096).map(|i| (element(i), element(i / 64))).unzip();
    // One call takes the vector loop, and a call for each element takes its tail.
    for n in [a.len(), 1] {
        for (a, b) in a.chunks(n).zip(b.chunks(n)) {
            let mut r = vec![G2::ZERO; n];
            unsafe { goldilocks2_fe_mul_batch(r.as_mut_ptr(), a.as_ptr(), b.as_ptr(), n) };
            for i in 0..n {
                assert_eq!(r[i], a[i] * b[i], "unreduced, {i} of {n}");
            }
        }
    }
}

/// r[i] = f(a[i], b[i]), which the optimiser may not skip.
fn map<T: Copy>(r: &mut [T], a: &[T], b: &[T], f: impl Fn(T, T) -> T) {
    for ((r, &a), &b) in black_box(r).iter_mut().zip(black_box(a)).zip(b) {
        *r = f(a, b);
    }
}

fn elements<F: Field, E: ExtensionField<F>>(mut seed: u64) -> Vec<E> {
    let mut next = |_| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        F::from_u64(seed ^ seed >> 32)
    };
    black_box(
        (0..N)
            .map(|_| E::from_basis_coefficients_fn(&mut next))
            .collect(),
    )
}

fn pack<F: Field, E: ExtensionField<F>>(a: &[E]) -> Vec<E::ExtensionPacking> {
    a.chunks(F::Packing::WIDTH)
        .map(E::ExtensionPacking::from_ext_slice)
        .collect()
}

fn unpack<F: Field, E: ExtensionField<F>>(a: &[E::ExtensionPacking]) -> Vec<E> {
    E::ExtensionPacking::to_ext_iter(a.iter().copied()).collect()
}
