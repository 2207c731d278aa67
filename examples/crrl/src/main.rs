//! Keys pass between our GLS254 and crrl's. `fieldsmith bench GLS254` times the two.
//! Our scalars are big-endian, and crrl's are little-endian.

use crrl::gls254::{Point, Scalar};

type Bytes = [u8; 32];
type Ours = [u64; 16];

unsafe extern "C" {
    safe fn gls254_point_from_crrl_bytes(r: &mut Ours, bytes: &Bytes) -> i32;
    safe fn gls254_point_to_crrl_bytes(bytes: &mut Bytes, p: &Ours);
    safe fn gls254_point_mul(r: &mut Ours, k: &Bytes, p: &Ours);
    safe fn gls254_point_mul_base(r: &mut Ours, k: &Bytes);
}

fn main() {
    let random = std::iter::successors(Some(Scalar::MU + Scalar::ONE), |k| {
        Some(k * k * k + Scalar::MU)
    });
    let mut theirs = Point::BASE;
    for k in edges().into_iter().chain(random.take(1000).map(bytes)) {
        let (mut p, mut r) = ([0; 16], [0; 16]);
        assert_eq!(gls254_point_from_crrl_bytes(&mut p, &theirs.encode()), 1);
        gls254_point_mul(&mut r, &k, &p);
        let product = theirs * scalar(k);
        assert_eq!(encoded(&r), product.encode(), "kP, for {k:02x?}");
        gls254_point_mul_base(&mut r, &k);
        assert_eq!(encoded(&r), Point::mulgen(&scalar(k)).encode(), "kG");

        // Taken as an encoding, about one scalar in four is a point.
        let is_point = Point::decode(&k).is_some_and(|p| p.isneutral() == 0);
        assert_eq!(gls254_point_from_crrl_bytes(&mut r, &k) == 1, is_point);
        assert_eq!(encoded(&r), if is_point { k } else { [0; 32] });
        theirs = product + Point::BASE + Point::BASE.zeta(0).xdouble(77);
    }
}

/// Near 0, the order and each power of 2, with either half of the split at an extreme.
fn edges() -> Vec<Bytes> {
    let powers = std::iter::successors(Some(Scalar::ONE), |k| Some(k + k));
    let units = [Scalar::ONE, Scalar::MU, Scalar::MU + Scalar::ONE];
    let mut edges = vec![[0xff; 32], bytes(-Scalar::ONE)];
    edges[1][31] += 1; // the order itself
    for k in powers.take(256).flat_map(|k| [k, k - Scalar::ONE]) {
        edges.extend(units.iter().flat_map(|u| [k * u, -k * u]).map(bytes));
    }
    edges
}

fn encoded(p: &Ours) -> Bytes {
    let mut out = [0; 32];
    gls254_point_to_crrl_bytes(&mut out, p);
    out
}

fn bytes(k: Scalar) -> Bytes {
    let mut out = k.encode32();
    out.reverse();
    out
}

fn scalar(mut k: Bytes) -> Scalar {
    k.reverse();
    Scalar::decode_reduce(&k)
}
