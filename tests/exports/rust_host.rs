//! Native fields on buffers as other libraries hold them.

use std::panic::catch_unwind;

use fieldsmith_ghash_babybear4_reed_solomon::{babybear4, ghash, reed_solomon};

/// Test case 2 of GCM's specification, at an odd address.
#[test]
fn host_ghash() {
    use ghash::FieldElement as F;
    let key = F::from_array(0x66e94bd4ef8a2c3b884cfa59ca342b2e_u128.to_be_bytes());
    let mut bytes = [0; 33];
    bytes[1..17].copy_from_slice(&0x0388dace60b6a392f328c2b971b2fe78_u128.to_be_bytes());
    bytes[32] = 128;
    let tag = F::zero().horner(F::from_items(&bytes[1..]), &key);
    let tag = u128::from_be_bytes(tag.to_array());
    assert_eq!(tag, 0xf38cbb1ad69223dcc3457ae5b6b0f885);
    assert!(catch_unwind(|| F::from_items(&bytes).len()).is_err());
}

#[test]
fn host_montgomery_coefficients() {
    use babybear4::{kernels, FieldElement as F};
    let held = |c: u64| ((c << 32) % 0x78000001) as u32;
    let (mut a, b) = ([1, 2, 3, 4].map(held), [2, 4, 6, 8].map(held));
    let three = F::from_array([3, 0, 0, 0].map(held));
    kernels::fold_in_place(F::from_items_mut(&mut a), &three, F::from_items(&b));
    assert_eq!(a, [4, 8, 12, 16].map(held));
    let sum = kernels::weigh(F::from_items(&b), &[held(2)]);
    assert_eq!(F::as_items(&[sum]), a);
}

/// Shapes on both sides of the tile that the stack holds pointers for.
#[test]
fn host_matrices() {
    use reed_solomon::FieldElement as F;
    let at = |i: usize| F::from_array([(i * i / 3 + i) as u8]);
    for (rows, columns) in [(4, 10), (0, 3), (3, 0), (300, 2), (2, 300)] {
        let row = |k: usize| (0..70).map(|i| at(7 * k + i)).collect::<Vec<_>>();
        let inputs: Vec<_> = (0..columns).map(row).collect();
        let matrix: Vec<_> = (0..rows * columns).map(at).collect();
        let mut out = vec![row(1); rows];
        F::matrix_batch(&mut out, &inputs, &matrix);
        for (j, found) in out.iter().enumerate() {
            let term = |k: usize, i: usize| matrix[j * columns + k] * inputs[k][i];
            let entry = |i| (0..columns).map(|k| term(k, i)).sum::<F>();
            assert_eq!(*found, (0..70).map(entry).collect::<Vec<_>>());
        }
    }
}

#[test]
fn host_lengths_are_checked() {
    use reed_solomon::{kernels, FieldElement as F};
    let x = F::one();
    assert!(catch_unwind(|| F::dot(&[x; 2], &[x])).is_err());
    assert!(catch_unwind(|| kernels::weigh(&[x; 2], &[1])).is_err());
    assert!(catch_unwind(|| F::matrix_batch(&mut [[x; 2]], &[[x]], &[x])).is_err());
    assert!(catch_unwind(|| F::matrix_batch(&mut [[x]], &[[x]], &[x; 2])).is_err());
}
