//! crrl's GLS254, as a library for the timer to load. A call is one operation and its encoding.
use crrl::gls254::{Point, Scalar};

/// Made before the clock starts, like the operands of the generated code.
pub struct Operands {
    point: Point,
    scalars: Vec<Scalar>,
}

/// `count` is even. The scalars are of full size, whatever curve they are timed beside.
#[no_mangle]
pub extern "C" fn gls254_prepare(count: usize) -> Box<Operands> {
    let sequence = std::iter::successors(Some(Scalar::MU + Scalar::ONE), |k| {
        Some(k * k * k + Scalar::MU)
    });
    let scalars: Vec<Scalar> = sequence.skip(16).take(count).collect();
    let point = Point::mulgen(&scalars[0]);
    Box::new(Operands { point, scalars })
}

#[no_mangle]
pub extern "C" fn gls254_kp(out: &mut [u8; 32], given: &Operands, j: usize) {
    *out = (given.point * given.scalars[j]).encode();
}

#[no_mangle]
pub extern "C" fn gls254_kg(out: &mut [u8; 32], given: &Operands, j: usize) {
    *out = Point::mulgen(&given.scalars[j]).encode();
}

/// kG + lQ, in variable time as `point_mul_add_vartime` is.
#[no_mangle]
pub extern "C" fn gls254_double(out: &mut [u8; 32], given: &Operands, j: usize) {
    let (k, l) = (&given.scalars[j], &given.scalars[j ^ 1]);
    *out = given.point.mul_add_mulgen_vartime(l, k).encode();
}
