use std::panic::catch_unwind;

use fieldsmith_k163_type::k163::{self, Point, PrivateKey, PublicKey, Scalar, Signature};
use fieldsmith_k163_type::r#type::{self, FieldElement};
use fieldsmith_k163_type::Error;
use sha2::{Digest, Sha256};

const G2_X: &str = "00cb5ca2738fe300aacfb00b42a77b828d8a5c41eb";
const OUTSIDE_SUBGROUP: &str =
    "04063f514f39f4587684f96c8dd6558e69339a1efed906e880da4f20e0ac54ef4a4c71f176345d744bebed";

fn hex(text: &str) -> Vec<u8> {
    let byte = |i| u8::from_str_radix(&text[i..i + 2], 16).unwrap();
    (0..text.len()).step_by(2).map(byte).collect()
}

fn element(byte: u8) -> FieldElement {
    FieldElement::from_bytes(&[byte]).unwrap()
}

fn scalar(value: u8) -> Scalar {
    std::array::from_fn(|i| if i == 20 { value } else { 0 })
}

#[test]
fn field_of_aes() {
    assert_eq!(r#type::backend(), "pclmul");
    let (a, b) = (element(0x57), element(0x83));
    assert_eq!(
        [a * b, a + b, a - b, -a],
        [0xc1, 0xd4, 0xd4, 0x57].map(element)
    );
    assert_eq!(
        [a * b / b, a.sqrt().square(), a.pow_vartime(&[1, 0])],
        [a; 3]
    );
    assert_eq!(a.mul_add(&b, &a), element(0xc1 ^ 0x57));
    assert_eq!(element(0x53).inverse(), element(0xca));
    assert_ne!(a, b);

    let every: Vec<_> = (0..=255).map(element).collect();
    let (mut inverses, mut products) = (every.clone(), every.clone());
    FieldElement::inverse_batch(&mut inverses, &every);
    FieldElement::mul_batch(&mut products, &every, &inverses);
    assert_eq!(products[0], FieldElement::zero());
    assert_eq!(products[1..], [element(1); 255]);
    for c in every {
        let image = c.solve_quadratic().map(|r| r * r + r);
        assert_eq!(image, (c.trace() == 0).then_some(c));
    }
    FieldElement::inverse_batch(&mut [], &[]);
    assert!(catch_unwind(|| FieldElement::mul_batch(&mut [a; 2], &[a; 2], &[b])).is_err());
    assert_eq!(
        k163::FieldElement::from_bytes(&[8; 21]),
        Err(Error::InvalidElement)
    );
    assert_eq!(
        FieldElement::try_from(&[1, 2][..]),
        Err(Error::InvalidElement)
    );
}

#[test]
fn points() {
    let (g, zero) = (Point::generator(), Point::identity());
    assert_eq!((g + g).coordinates().unwrap().0.to_bytes()[..], hex(G2_X));
    assert_eq!(
        g * scalar(5) - g,
        Point::mul_add_vartime(&scalar(1), &scalar(3), &g)
    );
    assert_eq!([g + -g, g * k163::ORDER], [zero; 2]);
    assert_ne!(g, -g);
    assert_eq!([-zero, -g], [zero, g * k163::scalar::sub(&scalar(0), &scalar(1))]);
    assert_ne!(g, zero);
    assert_eq!(zero.coordinates(), None);
    assert_eq!(Point::from_bytes(&g.to_compressed()), Ok(g));
    assert_eq!(Point::from_bytes_cleared(&hex(OUTSIDE_SUBGROUP)), Ok(g + g));
    assert_eq!(PublicKey::try_from(zero), Err(Error::InvalidPoint));

    let scalars: [Scalar; 9] = std::array::from_fn(|i| scalar(i as u8));
    let (mut products, mut encoded) = ([g; 9], [[1; k163::POINT_BYTES]; 9]);
    Point::mul_batch(&mut products, &scalars, &[g; 9]);
    k163::wipe_stack();
    Point::to_bytes_batch(&mut encoded, &products);
    assert_eq!(encoded, scalars.map(|k| g.mul_vartime(&k).to_bytes()));
}

#[test]
fn scalars() {
    use k163::scalar::{add, inverse, mul, reduce, sub};
    let (g, a, b) = (Point::generator(), [0xff; 21], [0x5a; 21]);
    assert_eq!(g * add(&a, &b), g * a + g * b);
    assert_eq!(g * sub(&b, &a), g * b - g * a);
    assert_eq!(g * mul(&a, &b), g * a * b);
    assert_eq!(mul(&a, &inverse(&a)), scalar(1));
    assert_eq!([inverse(&k163::ORDER), reduce(&[])], [scalar(0); 2]);
    assert_eq!(reduce(&[&k163::ORDER[..], &[0, 9]].concat()), scalar(9));
}

#[test]
fn sources() {
    // The first draw is all zeros, which is no key.
    let mut draws = 0..;
    let key = PrivateKey::generate_with(|out| draws.next().map(|byte| out.fill(byte)).ok_or(()));
    let seed = [1; k163::SEED_BYTES];
    assert_eq!(key, PrivateKey::from_seed(&seed));
    assert_eq!(key.unwrap().as_bytes(), &k163::scalar::reduce(&seed));
    for bad in [&seed[1..], &[0; k163::SEED_BYTES], &[]] {
        assert_eq!(PrivateKey::from_seed(bad), Err(Error::InvalidPrivateKey));
    }
    for result in [Ok(()), Err("broken")] {
        let idle = PrivateKey::generate_with(|_| result);
        assert_eq!(idle, Err(Error::NoRandomness));
    }
    let panicked = catch_unwind(|| PrivateKey::generate_with::<()>(|_| panic!("its own")));
    assert_eq!(panicked.unwrap_err().downcast_ref(), Some(&"its own"));
}

#[test]
fn keys() {
    let [one, two] = [1, 2].map(|d| PrivateKey::from_bytes(&scalar(d)).unwrap());
    let (g, outside) = (one.public_key(), hex(OUTSIDE_SUBGROUP));
    let secret = two.ecdh(g);
    assert_eq!(secret.as_bytes()[..], hex(G2_X));
    assert_eq!(one.ecdh_cofactor(g).unwrap(), secret);
    assert_eq!(one.ecdh_cofactor(&outside).unwrap(), secret);
    assert_ne!(one.ecdh(g), secret);
    assert_eq!(one.ecdh_cofactor([]), Err(Error::InvalidPoint));
    assert_eq!(PublicKey::from_bytes(&outside), Err(Error::InvalidPoint));
    for d in [scalar(0), k163::ORDER] {
        assert_eq!(PrivateKey::from_bytes(&d), Err(Error::InvalidPrivateKey));
    }
    assert_ne!(PrivateKey::generate(), PrivateKey::generate());
    assert_eq!(
        format!("{two:?} {secret:?}"),
        "PrivateKey(..) SharedSecret(..)"
    );
}

#[test]
fn signatures() {
    let key = PrivateKey::from_bytes(&scalar(7)).unwrap();
    let (public, digest) = (key.public_key(), Sha256::digest(b"text"));
    let signature = key.sign::<Sha256>(b"text").unwrap();
    assert_eq!(key.sign_digest::<Sha256>(&digest), Ok(signature));
    assert_eq!(
        key.sign_digest::<Sha256>(b"text"),
        Err(Error::InvalidDigest)
    );
    assert_eq!(
        public.verify::<Sha256>(&signature, b"next"),
        Err(Error::InvalidSignature)
    );

    let check = |der: &[u8]| public.verify_digest(&Signature::from_der(der)?, &digest);
    let der = signature.to_der();
    assert_eq!(check(&der), Ok(()));
    assert!(check(&[&der[..], &[0]].concat()).is_err());
    assert!(check(&[&[0x30, 0x81], &der[1..]].concat()).is_err());
    assert!(check(&[&[0x30, der[1] + 1, 2, der[3] + 1, 0], &der[4..]].concat()).is_err());
    for i in 0..der.len() {
        let mut flipped = der.clone();
        flipped[i] ^= 1 << (i % 8);
        assert!(check(&flipped).is_err() && check(&der[..i]).is_err());
    }
}

/// The stack below the caller, which is left painted.
#[inline(never)]
fn photograph(image: &mut [u8; 1 << 18]) {
    let mut stack = std::mem::MaybeUninit::<[u8; 1 << 18]>::uninit();
    let bytes = std::hint::black_box(stack.as_mut_ptr().cast::<u8>());
    for (i, byte) in image.iter_mut().enumerate() {
        unsafe {
            *byte = bytes.add(i).read_volatile();
            bytes.add(i).write_volatile(0xa5);
        }
    }
}

#[test]
fn signing_leaves_no_key_on_the_stack() {
    let key = PrivateKey::generate().unwrap();
    let mut image: Box<[u8; 1 << 18]> = vec![0; 1 << 18].try_into().unwrap();
    photograph(&mut image);
    std::hint::black_box(key.sign::<sha2::Sha512>(b"text")).unwrap();
    photograph(&mut image);
    let part = &key.as_bytes()[8..20];
    assert!(image.iter().any(|&byte| byte != 0xa5));
    assert!(!image.windows(part.len()).any(|window| window == part));
}
